package main

import "fmt"

// A step is something to time, or a part of the benchmark.
type step struct {
	name string
	work func() error
}

// takeTurns runs each step so many times in each round, and returns the times of each.
func (b *bench) takeTurns(eachRound int, steps []step) ([]samples, error) {
	times := make([]samples, len(steps))
	for range b.rounds {
		for i, step := range steps {
			for range eachRound {
				if err := times[i].time(step.work); err != nil {
					return nil, fmt.Errorf("%s: %w", step.name, err)
				}
			}
		}
	}
	return times, nil
}
