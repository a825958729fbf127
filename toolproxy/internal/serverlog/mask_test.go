package serverlog

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/unicornrentals/internal/testkit/testenv"
)

var secrets = []string{"swordfish", "swordfish-and-chips", "has-a-tail-sw", "two\nlines-long"}

func TestASecretIsMaskedWhereverTheStreamIsSplit(t *testing.T) {
	const text = "sswordfish swordfish-and-chips has-a-tail-swordfish-an two\nlines-long sword swordfish-an sw"
	const want = "s*** *** ***ordfish-an *** sword ***-an sw"
	synctest.Test(t, func(t *testing.T) { // whose clock stands still, so there is no pause
		for first := range len(text) {
			for second := first; second < len(text); second++ {
				var log strings.Builder
				masker := NewMasker(&log, secrets)
				for _, part := range []string{text[:first], text[first:second], text[second:]} {
					testenv.Must(io.WriteString(masker, part))
				}
				testenv.Must(0, masker.Close())
				if log.String() != want {
					t.Fatalf("split at %d and %d: got %q", first, second, log.String())
				}
			}
		}
	})
}

func TestWhatIsShownInAPause(t *testing.T) {
	for name, test := range map[string]struct {
		parts         []string
		paused, ended string
	}{
		"a prompt that ends like a secret's start": {[]string{"Enter 12-sw"}, "Enter 12-sw", "Enter 12-sw"},
		"nothing twice":             {[]string{"an s", "w", "itch"}, "an switch", "an switch"},
		"no half of a secret":       {[]string{"key sword", "fish."}, "key ***.", "key ***."},
		"three bytes of a slow one": {strings.Split("swordfish.", ""), "swo***.", "swo***."},
		"none that is cut off":      {[]string{"key swordf"}, "key ", "key ***"},
	} {
		synctest.Test(t, func(t *testing.T) {
			log := &testenv.Log{}
			masker := NewMasker(log, secrets)
			for _, part := range test.parts {
				testenv.Must(io.WriteString(masker, part))
				time.Sleep(time.Second)
			}
			paused := log.String()
			testenv.Must(0, masker.Close())
			if paused != test.paused || log.String() != test.ended {
				t.Errorf("%s: got %q, and at the end %q", name, paused, log.String())
			}
		})
	}
}
