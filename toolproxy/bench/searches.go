package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/proxytest"
)

// A trial is what one proxy did with the queries.
type trial struct {
	*proxy
	startUp, times, sizes samples
	hits                  [6]float64 // how many queries had a hit within the first n
	listBytes, memory     float64
}

// try times each proxy's start-up, then has them answer every query, taking turns.
func (b *bench) try(proxies ...func() (*proxy, error)) ([]*trial, error) {
	trials := make([]*trial, len(proxies))
	for i, begin := range proxies {
		t := &trial{}
		for round := range b.rounds {
			err := t.startUp.time(func() (err error) {
				if t.proxy, err = begin(); err == nil {
					_, err = t.search(b.queries[0].Query)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
			if round < b.rounds-1 {
				t.Close()
			}
		}
		defer t.Close()
		trials[i] = t
	}
	for batch := range slices.Chunk(b.queries, 20) {
		for _, t := range trials {
			for _, q := range batch {
				if err := t.ask(q); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, t := range trials {
		list, err := t.Ask("tools/list", "{}")
		if err != nil {
			return nil, err
		}
		t.listBytes = float64(len(list.Get("result").Raw))
		if t.memory, err = t.megabytes(); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func (t *trial) ask(q query) error {
	var answer string
	err := t.times.time(func() (err error) {
		answer, err = t.search(q.Query)
		return err
	})
	if errors.Is(err, errRefused) && t.searchTool != ourSearchTool {
		fmt.Fprintln(os.Stderr, "Counted as a miss:", err) // FastMCP cannot answer with a recursive schema
		return nil
	}
	t.sizes = append(t.sizes, float64(len(answer)))
	rank := slices.IndexFunc(gjson.Get(answer, t.hitNames).Array(), func(name gjson.Result) bool { return slices.Contains(q.Relevant, name.Str) })
	if rank >= 0 {
		for n := rank + 1; n < len(t.hits); n++ {
			t.hits[n]++
		}
	}
	return err
}

func each[T any](trials []*trial, pick func(*trial) T) []T {
	picked := make([]T, len(trials))
	for i, t := range trials {
		picked[i] = pick(t)
	}
	return picked
}

func (b *bench) searches() error {
	s, err := b.newSetup(b.catalog, proxytest.Stub{})
	if err != nil {
		return err
	}
	trials, err := b.try(s.proxies()...)
	if err != nil {
		return err
	}
	if b.queries[0].Relevant != nil {
		for _, n := range []int{1, 5} {
			b.add(fmt.Sprint("hit@", n), share, each(trials, func(t *trial) float64 { return t.hits[n] / float64(len(b.queries)) })...)
		}
	}
	b.addTimes(fmt.Sprintf("Search of %d tools", toolCount(b.catalog)), 0, each(trials, func(t *trial) samples { return t.times })...)
	b.add("Search answer", "bytes", each(trials, func(t *trial) float64 { return t.sizes.at(0.5) })...)
	b.add("tools/list (FastMCP's names no servers)", "bytes", each(trials, func(t *trial) float64 { return t.listBytes })...)
	b.addTimes("Launch to first search answer (FastMCP has no cache)", 0, each(trials, func(t *trial) samples { return t.startUp })...)
	b.add("Memory with every tool indexed", "MB", each(trials, func(t *trial) float64 { return t.memory })...)
	return nil
}

func (b *bench) growth() error {
	var large []proxytest.Server
	for i := range 10 {
		for _, server := range b.catalog {
			large = append(large, proxytest.Server{Name: fmt.Sprint(server.Name, "-", i), Tools: server.Tools})
		}
	}
	s, err := b.newSetup(large, proxytest.Stub{})
	if err != nil {
		return err
	}
	trials, err := b.try(s.proxies()[0])
	if err != nil {
		return err
	}
	const prefix = "Ten times the tools: "
	b.addTimes(prefix+"launch to first search answer", 0, trials[0].startUp)
	b.addTimes(prefix+"search", 0, trials[0].times)
	b.add(prefix+"memory", "MB", trials[0].memory)
	return nil
}

func toolCount(catalog []proxytest.Server) (count int) {
	for _, server := range catalog {
		count += len(server.Tools)
	}
	return count
}
