package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// frameworkModule is the module that this package is in.
const frameworkModule = "example.com/unicornrentals"

// A framework is where a new module gets mcpapp from.
type framework struct {
	Module  string
	Version string
	// Dir is a checkout, if no published version is used. FromTop and FromInfra lead there from
	// the new module's two go.mod files.
	Dir, FromTop, FromInfra string
}

// findFramework takes the first of these that there is: the checkout that is named, the version
// that go install downloaded, the checkout that this program is run in, and the version of the
// release archive that it came in.
func findFramework(named, dir string) (framework, error) {
	if named != "" {
		return checkoutAt(named, dir)
	}
	built := &debug.Module{}
	if info, ok := debug.ReadBuildInfo(); ok {
		built = &info.Main
	}
	published := framework{Module: frameworkModule, Version: built.Version}
	if built.Sum != "" && built.Replace == nil {
		return published, nil
	}
	if checkout := enclosingCheckout(); checkout != "" {
		return checkoutAt(checkout, dir)
	}
	// A release archive is built from a tag. Nothing can be published under example.com.
	isRelease := semver.IsValid(built.Version) && semver.Build(built.Version) == "" && !module.IsPseudoVersion(built.Version)
	if isRelease && built.Replace == nil && !strings.HasPrefix(frameworkModule, "example.com/") {
		return published, nil
	}
	return framework{}, errors.New("this mcpapp is of no published version of the framework: " +
		"run it inside a checkout of " + frameworkModule + ", or name one with --framework DIR")
}

// enclosingCheckout returns the framework's top folder, if the working folder is inside it.
func enclosingCheckout() string {
	dir, err := os.Getwd()
	for err == nil && modulePathAt(dir) != frameworkModule {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// modulePathAt returns "" for a folder with no go.mod.
func modulePathAt(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return modfile.ModulePath(text)
}

// checkoutAt takes the module path from the checkout, which its owner may have renamed.
func checkoutAt(checkout, dir string) (framework, error) {
	f := framework{Module: modulePathAt(checkout), Version: "v0.0.0"}
	if _, err := os.Stat(filepath.Join(checkout, "mcpapp", "scaffold")); err != nil || f.Module == "" {
		return f, fmt.Errorf("--framework %s is not a checkout of the framework, with its go.mod and its mcpapp folder", checkout)
	}
	if modulePathAt(filepath.Join(checkout, "infra")) != f.Module+"/infra" {
		return f, fmt.Errorf("the framework in %s has no infra folder, which an App's deploy needs", checkout)
	}
	var err error
	if f.Dir, err = realPath(checkout); err != nil {
		return f, err
	}
	if dir, err = realPath(dir); err != nil {
		return f, err
	}

	// A relative path lets CI check out the two side by side. From far away it would only break
	// when the module is moved.
	f.FromTop, f.FromInfra = filepath.ToSlash(f.Dir), filepath.ToSlash(f.Dir)
	if relative, err := filepath.Rel(dir, f.Dir); err == nil && filepath.Dir(f.Dir) == filepath.Dir(dir) {
		f.FromTop = filepath.ToSlash(relative)
		f.FromInfra = "../" + f.FromTop
	}
	return f, nil
}

// realPath returns an absolute path with no links in it. Its end need not exist yet.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, os.ErrNotExist) || path == filepath.Dir(path) {
		return resolved, err
	}
	parent, err := realPath(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// read returns a file of the checkout. It returns nothing if there is no checkout, or no such file.
func (f framework) read(name string) []byte {
	if f.Dir == "" {
		return nil
	}
	content, _ := os.ReadFile(filepath.Join(f.Dir, name))
	return content
}

// Quote returns a path as go.mod needs it.
func (framework) Quote(path string) string { return modfile.AutoQuote(path) }
