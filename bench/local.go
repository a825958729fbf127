package main

import (
	"testing"
	"time"

	"example.com/unicornrentals/internal/testkit/oidctest"
)

// listNoMatch asks for a rate that no unicorn has, so the search goes as far as it ever does.
var listNoMatch = call{"list_unicorns_no_match", "tools/call", object{"name": listUnicorns.name, "arguments": object{"max_hourly_rate": 1}}, []string{`"unicorns":[]`}}

// measureLocal times one client's calls to "unicorn serve", SQLite and all, by each way in.
func measureLocal(t testing.TB, results *table) {
	const cycles = 100
	calls := append([]call{listFifty, listNoMatch}, everyCall...)
	unicorn, provider := native(t, "unicorn"), oidctest.Start(t, nil)
	token, signIn := provider.Token("bench", audience), []string{"--issuer", provider.Issuer, "--audience", audience}

	for _, way := range []struct {
		name, era     string
		unicorns      int
		signIn, stdio bool
	}{
		{name: "http", era: handshakeEra, unicorns: smallFleet},
		{name: "http_2026", era: statelessEra, unicorns: smallFleet},
		{name: "signin", era: handshakeEra, unicorns: smallFleet, signIn: true},
		{name: "stdio", era: handshakeEra, unicorns: smallFleet, stdio: true},
		{name: "http_100000", era: handshakeEra, unicorns: largeFleet},
	} {
		data := t.TempDir()
		run(t, unicorn.withArgs("fleet", "apply", fleetFile(t, way.unicorns), "--data", data).command(t))
		connect := func() (process, *client) {
			server, bearer := unicorn.withArgs("serve", "--data", data), ""
			if way.stdio {
				return connectStdio(t, server.withArgs("--stdio").command(t), way.era)
			} else if way.signIn {
				server, bearer = server.withArgs(signIn...), token
			}
			p, url := serve(t, server.withArgs("--addr", "127.0.0.1:0").command(t))
			return p, connectHTTP(t, url, way.era, bearer)
		}

		for range rounds {
			p, c := connect()
			c.mustDo(t, listUnicorns)
			results.addTime("cold_call", way.name, time.Since(p.started))
			for i, latencies := range c.cycle(t, cycles, calls) {
				results.add(calls[i].name, "ms", way.name, latencies.median())
			}
			results.add("rss_peak", "MiB", way.name, p.peakRSS(t))
			p.stop()
		}
	}
}
