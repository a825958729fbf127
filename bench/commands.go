package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/storetest"
)

const (
	smallFleet = 6
	largeFleet = 100_000
)

// measureCommands times the operator's commands on SQLite, with a column for each size of fleet.
func measureCommands(t testing.TB, results *table) {
	unicorn := native(t, "unicorn")
	for _, size := range []int{smallFleet, largeFleet} {
		file, column := fleetFile(t, size), strconv.Itoa(size)
		measure := func(name, want string, args ...string) {
			cmd, printed := unicorn.withArgs(args...).command(t), &strings.Builder{}
			cmd.Stdout, cmd.Stderr = printed, printed
			p := start(t, cmd)
			peak, err := p.wait()
			results.addTime(name, column, time.Since(p.started))
			if err != nil || !strings.Contains(printed.String(), want) {
				t.Fatalf("%s did not print %q (%v):\n%.500s", cmd, want, err, printed)
			}
			if size == largeFleet { // with a small fleet they end too soon to be watched
				results.add(name+"_rss_peak", "MiB", column, peak)
			}
		}
		for range 3 {
			data := t.TempDir()
			measure("fleet_apply", fmt.Sprint(size, " added"), "fleet", "apply", file, "--data", data)
			measure("fleet_apply_again", fmt.Sprint(size, " unchanged"), "fleet", "apply", file, "--data", data)
			measure("fleet_list", "Tempest", "fleet", "list", "--data", data)
		}
	}
}

// fleetFile writes a fleet that starts with the usual six, whose types sort before the rest.
func fleetFile(t testing.TB, size int) (path string) {
	herd := storetest.Herd(size - smallFleet)
	for i := range herd {
		herd[i].Type = "Zebra " + herd[i].Type
	}
	var unicorns []object
	for _, u := range append(fleetfile.Starter(), herd...) {
		unicorns = append(unicorns, object{"unicorn_id": u.ID, "name": u.Name, "type": u.Type, "description": u.Description, "hourly_rate": u.HourlyRate.Dollars()})
	}
	text, err := json.MarshalIndent(object{"unicorns": unicorns}, "", "  ")
	check(t, err)
	return tempFile(t, text)
}
