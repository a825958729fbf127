package proxy

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/policy"
	"example.com/unicornrentals/toolproxy/internal/review"
)

// A setup is one version of the config, ready for use. It never changes.
type setup struct {
	config   *config.Config
	rules    policy.Rules
	backends []*backend
	byName   map[string]*backend
}

// apply makes file the config. A server whose entry starts it in the same way goes on running.
func (p *Proxy) apply(file *config.Config) {
	next := &setup{config: file, rules: file.Rules, byName: map[string]*backend{}}
	if len(next.rules) == 0 && !p.options.SignIn {
		next.rules = policy.Everything()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	previous := p.setup.Load()
	var loading errgroup.Group // a host's first request waits for this
	loading.SetLimit(runtime.GOMAXPROCS(0))
	for _, server := range file.Servers {
		b := p.backends[server.Name]
		if b == nil {
			b = p.newBackend(server)
			p.backends[b.name] = b
		}
		b.Configure(server)
		b.config, b.settings = server, file.Settings
		if b.record == nil || previous.config.ReviewFolder() != file.ReviewFolder() {
			b.record = review.Dir(file.ReviewFolder()).For(b.name)
		}
		loading.Go(func() error {
			entry := b.entry
			if key := server.Key(); key != b.key {
				b.key = key
				b.indexing, b.lastTried, b.triedInWorkspace = nil, time.Time{}, false
				entry = p.options.Cache.Load(key)
			}
			p.setTools(b, entry)
			return nil
		})
		next.backends = append(next.backends, b)
		next.byName[b.name] = b
	}
	_ = loading.Wait()
	for name, b := range p.backends {
		if next.byName[name] == nil {
			b.Stop()
		}
	}
	for _, warning := range file.Warnings {
		if previous == nil || !slices.Contains(previous.config.Warnings, warning) {
			p.options.Log.Warn("config", "warning", warning)
		}
	}
	p.catalog = nil
	p.setup.Store(next)
}

// edits is the state of following the config's file.
type edits struct {
	mu       sync.Mutex
	followed bool
	mistake  string // in the file as it is now, or ""
}

// FollowEdits has each edit of the config's file take effect, until ctx ends. Every request looks
// for one. So does a timer, in order that a host hears of it without asking.
func (p *Proxy) FollowEdits(ctx context.Context) {
	p.edits.mu.Lock()
	defer p.edits.mu.Unlock()
	p.edits.followed = true
	go func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				p.catchUp()
			}
		}
	}()
}

// catchUp takes in what the user has done outside of this process.
func (p *Proxy) catchUp() {
	p.applyEdit()
	p.applyFileEdits()
	p.applyReviews()
	p.applySignIns()
}

func (e *edits) stop() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.followed = false
}

// applyEdit loads the file again if it has changed. If it is broken, the last good config stays.
func (p *Proxy) applyEdit() {
	p.edits.mu.Lock()
	defer p.edits.mu.Unlock()
	current := p.setup.Load().config
	if !p.edits.followed || !current.Changed() {
		p.edits.mistake = ""
		return
	}
	file, err := config.Load(current.Path)
	if err != nil {
		if err.Error() != p.edits.mistake {
			p.edits.mistake = err.Error()
			p.options.Log.Error("config not reloaded, so the last good one stays", "error", p.edits.mistake)
		}
		return
	}
	p.edits.mistake = ""
	p.apply(file)
	p.options.Log.Info("config reloaded")
	p.Index()
	go p.announceChanges()
}

// applyFileEdits replaces each server whose envFile or ${file:path} has changed. It may then have
// other tools, as one that has been made read-only does.
func (p *Proxy) applyFileEdits() {
	for _, b := range p.setup.Load().backends {
		if b.RetireIfOutdated() {
			p.mu.Lock()
			p.index(b, p.refreshSlots)
			p.mu.Unlock()
		}
	}
}

// editNotice tells the model of a broken edit, since few users read the log. It does not quote the
// mistake, which may be next to a secret.
func (p *Proxy) editNotice() string {
	p.edits.mu.Lock()
	defer p.edits.mu.Unlock()
	if p.edits.mistake == "" {
		return ""
	}
	return "toolproxy's config has a mistake, so its last edit is not in effect (`toolproxy status` says where)."
}
