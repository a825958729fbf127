package serverlog

import (
	"io"
	"slices"
	"strings"
	"sync"
	"time"
)

// Text that ends like the start of a secret is held back until more arrives. But a prompt may end so
// by chance, and nothing follows it. So a few such bytes, too few to give a secret away, are written
// after a pause.
const (
	longestByChance = 3
	pause           = 100 * time.Millisecond
)

// A Masker writes a stream with *** in place of each secret, even one that is split between writes.
type Masker struct {
	log     io.Writer
	secrets map[byte][]string // by their first byte, and longest first

	mu    sync.Mutex
	held  string // the end of the stream, if that may be the start of a secret
	shown int    // how many bytes of held were written after a pause
	timer *time.Timer
}

// NewMasker returns a Masker that writes to log. No secret may be empty.
func NewMasker(log io.Writer, secrets []string) *Masker {
	m := &Masker{log: log, secrets: map[byte][]string{}}
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		m.secrets[secret[0]] = append(m.secrets[secret[0]], secret)
	}
	return m
}

// Write never fails, like [Log.Write].
func (m *Masker) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var masked strings.Builder
	rest := m.held + string(p)
	for rest != "" {
		secret := m.secretAt(rest)
		if len(secret) > len(rest) {
			break
		}
		if secret != "" {
			masked.WriteString("***")
		} else if m.shown == 0 {
			masked.WriteByte(rest[0])
		}
		size := max(len(secret), 1)
		rest, m.shown = rest[size:], max(m.shown-size, 0)
	}
	m.held = rest
	m.write(masked.String())

	if m.timer != nil {
		m.timer.Stop()
	}
	if m.held != "" {
		m.timer = time.AfterFunc(pause, m.showShortEnding)
	}
	return len(p), nil
}

// secretAt returns the longest secret that text starts with or is the start of, or "".
func (m *Masker) secretAt(text string) string {
	for _, secret := range m.secrets[text[0]] {
		if strings.HasPrefix(text, secret) || strings.HasPrefix(secret, text) {
			return secret
		}
	}
	return ""
}

// showShortEnding still holds what it writes, so that the rest of a secret is masked if that follows.
func (m *Masker) showShortEnding() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.held) <= longestByChance {
		m.write(m.held[m.shown:])
		m.shown = len(m.held)
	}
}

// Close ends the stream. A secret that is cut off there is masked too.
func (m *Masker) Close() error {
	m.showShortEnding()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.held) > m.shown {
		m.write("***")
	}
	m.held, m.shown = "", 0
	return nil
}

func (m *Masker) write(text string) {
	if text != "" {
		_, _ = io.WriteString(m.log, text)
	}
}
