package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"testing"
	"time"

	"example.com/unicornrentals/examples/rooms/standin"
	"example.com/unicornrentals/internal/testkit/otlptest"
)

// measureFeatures times what the framework offers a tool, through examples/rooms. There is a
// column for a plain build, and one for a build that records traces.
func measureFeatures(t testing.TB, results *table) {
	const cycles = 50
	service, collector := listen(t, standin.New().ServeHTTP), otlptest.Collector(t)
	rooms := func(flags ...string) program {
		path := build(t, "examples/rooms", runtime.GOARCH, flags...)
		return program{args: []string{path}}.withEnv("SERVICE_URL="+service, "LISTEN_ADDR=127.0.0.1:0")
	}
	builds := map[string]program{
		"plain":  rooms(),
		"traces": rooms("-tags=traces").withEnv("OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL),
	}
	calls := []call{
		bookRoom(0, "Ash"), bookRoom(19, "Oak"),
		usageReport(1, false), usageReport(1, true), usageReport(100, false), usageReport(100, true),
	}

	for range rounds {
		results.add("direct_request", "ms", "plain", directRequests(t, service, cycles).median())
		for _, column := range []string{"plain", "traces"} {
			p, url := serve(t, builds[column].command(t))
			c := connectHTTP(t, url, handshakeEra, "")
			c.mustDo(t, calls[0])
			results.addTime("cold_call", column, time.Since(p.started))
			results.add("rss_idle", "MiB", column, p.rss(t))
			for i, latencies := range c.cycle(t, cycles, calls) {
				results.add(calls[i].name, "ms", column, latencies.median())
			}
			file, err := os.Stat(builds[column].args[0])
			check(t, err)
			results.add("size", "MB", column, float64(file.Size())/1e6)
			p.stop()
		}
	}
	collector.Wait(1) // or else the second column did not measure traces
}

// bookRoom has nested arguments: a list of objects, each with a format to check.
func bookRoom(guestCount int, room string) call {
	guests := []object{}
	for i := range guestCount {
		guests = append(guests, object{"email": fmt.Sprintf("guest%d@example.com", i), "optional": true})
	}
	meeting := object{"title": "Review", "starts": "2027-03-01T09:00:00Z", "minutes": 30, "room": room, "guests": guests}
	return tool("book_room", nil, room).as(fmt.Sprintf("book_room_%d_guests", guestCount), meeting)
}

// usageReport makes a request to the service for each day, and can report progress after each.
func usageReport(days int, withProgress bool) call {
	report := tool("usage_report", nil, "hours").as(fmt.Sprintf("usage_report_%d", days), object{"from": "2027-03-01", "days": days})
	if withProgress {
		report.name += "_progress"
		report.params["_meta"] = object{"progressToken": "bench"}
	}
	return report
}

// directRequests times the request that usage_report makes for one day, with no App in between.
func directRequests(t testing.TB, service string, count int) (latencies samples) {
	for range count {
		start := time.Now()
		resp, err := http.Get(service + "/schedule?from=2027-03-01T00:00:00Z&to=2027-03-02T00:00:00Z")
		check(t, err)
		_, err = io.Copy(io.Discard, resp.Body)
		check(t, err)
		check(t, resp.Body.Close())
		if resp.StatusCode != http.StatusOK {
			t.Fatalf("the service answered %s", resp.Status)
		}
		latencies = append(latencies, milliseconds(time.Since(start)))
	}
	return latencies
}
