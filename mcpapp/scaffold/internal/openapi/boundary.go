package openapi

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// A boundary says where the files that a document refers to may be. Those are copied into a module,
// and so into Git, and a document may come from anyone. [checkIsOpenAPI] says what they may hold.
type boundary struct {
	// folder holds the document. top is that of the project which holds it, or else the same.
	folder, top string
}

func boundaryOf(document string) (boundary, error) {
	folder, err := realPath(filepath.Dir(document))
	if err != nil {
		return boundary{}, err
	}
	// Some people keep their home folder in Git, which does not make all of it one project.
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for dir := folder; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isProjectTop(dir) {
			return boundary{folder, dir}, nil
		}
	}
	return boundary{folder, folder}, nil
}

func isProjectTop(dir string) bool {
	_, gitErr := os.Lstat(filepath.Join(dir, ".git"))
	_, moduleErr := os.Lstat(filepath.Join(dir, "go.mod"))
	return gitErr == nil || moduleErr == nil
}

// check returns nil if the file may be read. An error completes a sentence that starts with the reference.
func (b boundary) check(path string) error {
	// A file can be both YAML and Go, and its copy would then be built and run with the module's tests.
	if !isData(path) {
		return errors.New("must name a .json, .yaml or .yml file")
	}
	path, err := realPath(path)
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("leads to no file")
	}
	if err != nil {
		return fmt.Errorf("cannot be followed: %w", err)
	}
	if fromTop, err := filepath.Rel(b.top, path); err != nil || !filepath.IsLocal(fromTop) {
		return fmt.Errorf("leads out of %s, to %s. If that is a part of the document, put both in one Git repository", b.top, path)
	}
	if fromFolder, _ := filepath.Rel(b.folder, path); isHidden(fromFolder) {
		return errors.New("leads to a hidden file, which may hold keys")
	}
	return nil
}

var (
	isData   = regexp.MustCompile(`(?i)\.(json|ya?ml)$`).MatchString
	isHidden = regexp.MustCompile(`(^|[/\\])\.[^./\\]`).MatchString
)

// realPath follows links, as one inside the boundary may lead out of it.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
