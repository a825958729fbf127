package proxy

import (
	"strings"
	"time"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/review"
)

// conversationGap is the pause after which a server's instructions are given again. A host keeps one
// connection through many conversations, and does not say when another begins.
const conversationGap = 30 * time.Minute

// A reader is one host's model, reading about one server.
type reader struct{ client, server string }

// An instruction is what a reader was given, and when they last dealt with that server.
type instruction struct {
	text     string
	lastUsed time.Time
}

// newInstructions returns a server's instructions if the caller's model has not had them yet.
// Given all at the start, as a host would give them, they would cost more than the proxy saves.
func (p *Proxy) newInstructions(c caller, server string) string {
	text := p.instructions(server)
	if text == "" {
		return ""
	}
	who := reader{c.client.ID, server}
	given := p.instructed.Get(who)
	p.instructed.Set(who, instruction{text, time.Now()})
	if given.text == text && time.Since(given.lastUsed) < conversationGap {
		return ""
	}
	return text
}

// instructions returns a server's instructions, unless they are held back.
func (p *Proxy) instructions(server string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if b := p.backends[server]; !b.holdsInstructions() {
		return strings.TrimSpace(b.entry.Instructions)
	}
	return ""
}

// holdsInstructions reports whether the instructions are pinned, and wait for a review. The caller holds Proxy.mu.
func (b *backend) holdsInstructions() bool {
	_, changed := review.Find(b.changes, catalog.InstructionsName)
	return changed && b.settings.Pin
}
