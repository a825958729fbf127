package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/unicornrentals/infra/artifact"
	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/proxy"
	"example.com/unicornrentals/toolproxy/internal/review"
)

// Where [List.Files] puts things in the image.
const (
	folder      = "etc/toolproxy/"
	ConfigPath  = "/" + folder + "config.json"
	CatalogPath = "/" + folder + "catalog"
	reviewsName = "reviews" // a folder beside the config
)

// Index starts each server once on this machine, and keeps its tools in cache.
func (l *List) Index(ctx context.Context, cache catalog.Cache, secrets config.Secrets, printf func(string, ...any)) error {
	p := proxy.New(l.Config, proxy.Options{Cache: cache, Secrets: secrets})
	defer p.Close()
	var failures []error
	err := p.IndexAll(ctx, func(server proxy.ServerStatus, _ int) {
		if server.State == proxy.Ready {
			printf("Tools of %s: %d", server.Name, server.Tools)
		} else {
			failures = append(failures, fmt.Errorf("%s: %s", server.Name, server.LastError))
		}
	})
	if len(failures) > 0 {
		failures = append(failures, errors.New("the servers are indexed on this machine: install them here too, or index elsewhere and give --cache"))
	}
	return errors.Join(append(failures, err)...)
}

// Unindexed returns the servers whose tools are not in cache.
func (l *List) Unindexed(cache catalog.Cache) []string {
	var names []string
	for _, server := range l.Servers {
		if !cache.Load(server.Key()).Indexed() {
			names = append(names, server.Name)
		}
	}
	return names
}

// Files returns what goes into the image: the config, and for each server its cached tools and
// the definitions that have been accepted on this machine.
func (l *List) Files(cache catalog.Cache, secrets config.Secrets) ([]artifact.File, error) {
	file := artifact.File{Path: ConfigPath[1:], Mode: 0o644, Content: l.shipped}
	files := []artifact.File{{Path: folder, Mode: 0o755}, {Path: CatalogPath[1:] + "/", Mode: 0o755}, {Path: folder + reviewsName + "/", Mode: 0o755}, file}
	leaks := l.findLeaks(file, "the config", secrets)
	for _, server := range l.Servers {
		tools := cache.Load(server.Key())
		if !tools.Indexed() {
			continue
		}
		tools.LastError = "" // the error happened on this machine, and may quote the server's output
		file, err := catalogFile(server, tools)
		if err != nil {
			return nil, err
		}
		reviewed, err := l.reviewFile(server, tools)
		if err != nil {
			return nil, err
		}
		files = append(files, file, reviewed)
		what := "the tools of " + server.Name
		leaks = errors.Join(leaks, cmp.Or(l.findLeaks(file, what, secrets), l.findLeaks(reviewed, what, secrets)))
	}
	return files, leaks
}

// reviewFile returns a server's accepted definitions. Each session starts with no state of its own,
// so without them it would take a changed tool for one that it had never seen.
func (l *List) reviewFile(server *config.Server, entry catalog.Entry) (artifact.File, error) {
	record := review.Dir(l.ReviewFolder()).For(server.Name)
	tools := entry.MaskedTools(entry.Tools(server.Name))
	changes, err := record.Compare(tools, l.Pin)
	if err != nil {
		return artifact.File{}, err
	}
	for _, change := range changes {
		if l.Pin && (change.IsOfInstructions() || server.AllowsTool(change.Tool)) {
			return artifact.File{}, fmt.Errorf("%q %s, and would be held back; see `%s`", change.ID(), change.Summary(), l.Command("review"))
		}
	}
	accepted, err := record.Accepted()
	return artifact.File{Path: folder + reviewsName + "/" + record.FileName(), Mode: 0o644, Content: accepted.Bytes()}, err
}

// catalogFile returns a server's file in the cache. It has a temporary cache write it, since
// only the cache knows the file's name and format.
func catalogFile(server *config.Server, tools catalog.Entry) (artifact.File, error) {
	dir, err := os.MkdirTemp("", "catalog")
	if err != nil {
		return artifact.File{}, err
	}
	defer os.RemoveAll(dir)
	if err := catalog.Cache(dir).Save(server.Key(), server.Name, tools); err != nil {
		return artifact.File{}, err
	}
	written, err := os.ReadDir(dir)
	if err != nil {
		return artifact.File{}, err
	}
	name := written[0].Name()
	content, err := os.ReadFile(filepath.Join(dir, name))
	return artifact.File{Path: CatalogPath[1:] + "/" + name, Mode: 0o644, Content: content}, err
}
