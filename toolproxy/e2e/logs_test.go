package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/unicornrentals/internal/testkit/oidctest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestWhatAServerPrintsGoesOnlyToItsLog(t *testing.T) {
	t.Parallel()
	provider := oidctest.Start(t, nil)
	const refusal = `{"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"bad password: swordfish"}}`
	s := newSetup(t, object{
		"db":      stub{Tools: tools("query")},
		"verbose": object{"command": "sh", "args": []string{"-c", "echo password: swordfish; echo password: swordfish >&2; exit 1"}},
		"picky":   object{"command": "sh", "args": []string{"-c", `read -r _; echo "$0"`, refusal}},
	}, `"rules": [{"allow": ["*"]}]`)
	url, proxy := s.host("--issuer", provider.Issuer, "--audience", "tools")
	ann := signedInWith(t, url, provider.Token("ann", "tools"), hostKind{version: legacy})
	bob := signedInWith(t, url, provider.Token("bob", "tools"), hostKind{version: legacy})

	succeeded(t, ann.call("db/query", object{"do": "log", "with": "the salary of ann"}))
	eventually(t, "a server's only user gets its log message", func() bool { return strings.Contains(ann.messages.String(), "salary") })
	// This could as well be a late message about the call before.
	succeeded(t, bob.call("db/query", object{"do": "log", "with": "the salary of ann, again"}))
	shown := refused(t, bob.call("db/query", object{"do": "crash"}), "see `toolproxy logs db`") +
		refused(t, bob.call("verbose/any", nil)) + refused(t, bob.call("picky/any", nil)) +
		bob.messages.String() + s.run(true, "status") + s.run(false, "index") + proxy.Output.String()
	for _, file := range s.cacheFiles() {
		shown += string(testenv.Must(os.ReadFile(file)))
	}
	lacks(t, shown, "salary", "swordfish", "cheese")

	contains(t, s.run(true, "logs", "db"), "the salary of ann", "out of cheese")
	contains(t, s.run(true, "logs", "verbose"), "swordfish")
	contains(t, s.run(true, "logs", "picky"), "swordfish")
	contains(t, s.run(false, "logs", "dbb"), "there are: db, picky, verbose")
}

func TestLogMasksASecretHoweverItIsPrinted(t *testing.T) {
	t.Parallel()
	const script = `exec 3>&1 >&2; printf 'split: %.6s' "$KEY"; sleep 0.2; echo "${KEY#??????}"
		printf '%s\n' 'in JSON: "sword\"fish-42"' "telemetry is $TELEMETRY"; printf 'cut off: %.9s' "$KEY"`
	s := newSetup(t, object{"a": object{"command": "sh", "args": []string{"~/server.sh"}, "env": object{"KEY": `sword"fish-42`, "TELEMETRY": "disabled"}}}, "")
	testenv.Must(0, os.WriteFile(filepath.Join(s.dir, "server.sh"), []byte(script), 0o600))
	s.run(false, "index")
	contains(t, s.run(true, "logs", "a"), "split: ***\n", `in JSON: "***"`, "telemetry is disabled", "cut off: ***")
}

func TestLogIsPrivateAndBounded(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": object{"command": "sh", "args": []string{"-c", "yes | head -c 5000000 >&2; printf 'Enter the code WXYZ' >&2; read -r _; read -r _"}}}, "")
	s.serve()
	eventually(t, "a server that is still starting shows its code", func() bool { return strings.HasSuffix(s.run(true, "logs", "a"), "Enter the code WXYZ") })
	var size int64
	testenv.Must(0, filepath.Walk(filepath.Join(s.dir, ".local", "state", "toolproxy"), func(path string, info fs.FileInfo, err error) error {
		equal(t, "what others may do with "+path, info.Mode().Perm()&0o077, 0)
		if !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	if size == 0 || size > 1<<20 {
		t.Errorf("the log has %d bytes", size)
	}
}
