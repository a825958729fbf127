package proxy

import (
	"context"
	"slices"
	"strings"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/review"
)

// findChanges compares a server's tools with those that were accepted, and logs each change that it
// has not logged before. The caller holds p.mu.
func (p *Proxy) findChanges(b *backend) []review.Change {
	changes, err := b.record.Compare(b.entry.MaskedTools(b.tools), b.settings.Pin)
	if err != nil {
		p.options.Log.Warn("reviews not kept", "server", b.name, "error", err.Error())
	}
	for _, change := range changes {
		if logged, _ := review.Find(b.changes, change.Tool); logged != change {
			p.options.Log.Warn("tool changed", "tool", clip(change.ID(), longestEcho), "change", change.Summary(), "held", b.settings.Pin)
		}
	}
	return changes
}

// distrust limits a tool whose change has not been reviewed.
func distrust(tool *catalog.Tool, change review.Change, pinned bool) {
	tool.Held = pinned
	if tool.ReadOnly() {
		tool.Effect = catalog.EffectOf(change.Before)
	}
}

// applyReviews takes in what `toolproxy review` has accepted since the last request.
func (p *Proxy) applyReviews() {
	current := p.setup.Load()
	if !p.reviewFolder.mayHaveChanged(current.config.ReviewFolder()) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range current.backends {
		if len(b.changes) > 0 && !slices.Equal(b.changes, p.findChanges(b)) {
			p.setEntry(b, b.entry)
			go p.announceChanges()
		}
	}
}

// Changes returns the changes that wait for a review. It first indexes the servers whose tools are
// unknown or out of date. It leaves out the tools that their entries switch off.
func (p *Proxy) Changes(ctx context.Context) []review.Change {
	missing, outdated := p.indexDue(func(string) bool { return true })
	waitForAll(ctx, slices.Concat(missing, outdated))
	return p.KnownChanges()
}

// KnownChanges is like [Proxy.Changes], but starts no server.
func (p *Proxy) KnownChanges() []review.Change {
	p.mu.Lock()
	defer p.mu.Unlock()
	var changes []review.Change
	for _, b := range p.setup.Load().backends {
		for _, change := range b.changes {
			if change.IsOfInstructions() || b.config.AllowsTool(change.Tool) {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// Accept records that the user has reviewed the changes.
func (p *Proxy) Accept(changes []review.Change) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.setup.Load().backends {
		own := slices.DeleteFunc(slices.Clone(changes), func(c review.Change) bool { return c.Server != b.name })
		if len(own) == 0 {
			continue
		}
		if err := b.record.Accept(own); err != nil {
			return err
		}
	}
	return nil
}

// changeWarnings returns a line of status for each changed tool, and one for all the new ones.
func (p *Proxy) changeWarnings(c caller) []string {
	advice := "; see `" + c.config.Command("review") + "`"
	if c.config.Pin {
		advice = ", and held back" + advice
	}
	var warnings, added []string
	for _, change := range p.KnownChanges() {
		if change.IsNew() {
			added = append(added, change.ID())
		} else {
			warnings = append(warnings, change.ID()+" "+change.Summary()+" since it was accepted"+advice)
		}
	}
	if added != nil {
		warnings = append(warnings, "not yet reviewed: "+nameList(added)+advice)
	}
	return warnings
}

// heldNotice tells the model which servers have tools or instructions that are held back from the
// caller. It does not name the tools, since even a name is text that nobody has reviewed.
func (p *Proxy) heldNotice(c caller, wanted func(server string) bool) string {
	if !c.config.Pin {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	isHeld := func(tool *catalog.Tool) bool { return tool.Held && c.isAllowed(tool) }
	var names []string
	for _, b := range c.backends {
		if wanted(b.name) && (b.holdsInstructions() || slices.ContainsFunc(b.tools, isHeld)) {
			names = append(names, b.name)
		}
	}
	if names == nil {
		return ""
	}
	return "New or changed instructions or tools of " + strings.Join(names, ", ") + " are held back " + p.untilReviewed(c)
}

// untilReviewed ends a sentence about a tool that is held back.
func (p *Proxy) untilReviewed(c caller) string {
	if p.options.SignIn {
		return "until whoever hosts this proxy has reviewed the change."
	}
	return "until the user has reviewed the change, with `" + c.config.Command("review") + "`."
}
