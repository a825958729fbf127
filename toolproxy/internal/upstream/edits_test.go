package upstream

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/proxytest"
)

func TestAServerThatWritesItsOwnFileIsNotRestartedWithoutEnd(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	save := func(name, text string) { testenv.Must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	save("token", "first")
	save("servers.json", `{"mcpServers": {"a": {"url": "http://127.0.0.1/mcp", "headers": {"Token": "${file:~/token}"}}}}`)
	entry := testenv.Must(config.Load(filepath.Join(dir, "servers.json"))).Servers[0]
	server := New(entry, Options{Transport: func(config.Launch) http.RoundTripper {
		save("token", rand.Text())
		return &proxytest.Remote{Tools: "[]"}
	}})
	defer server.Close()

	for start, isOutdated := range []bool{true, false, false} {
		testenv.Must(0, server.Index(t.Context()))
		if got := server.RetireIfOutdated(); got != isOutdated {
			t.Errorf("after start %d, outdated is %t", start+1, got)
		}
	}
	save("token", "the user's")
	if !server.RetireIfOutdated() {
		t.Error("a later edit was not followed")
	}
}
