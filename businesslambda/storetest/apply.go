package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
)

var applyTests = map[string]func(*shop){
	"apply finishes though customers get in before each of its commits": func(s *shop) {
		customers := []string{"ann", "bob", "cat", "dan"}
		operator := s.operator(19, func(int) error {
			for i, customer := range customers {
				if s.history(customer).Active != nil {
					s.giveBack(customer, "")
				}
				s.book(customer, fmt.Sprint("uc-00", i+1))
			}
			return nil
		})
		entries := fleetfile.Starter()
		for i := range entries {
			entries[i].Name += " II"
			entries[i].HourlyRate = 1_00
		}
		entries[0].Type = "Vintage"
		_, err := operator.Apply(s.Context(), rental.Updates(entries...))
		s.ok(err)
		s.equal("free", s.names(rental.Query{AvailableOnly: true, MaxHourlyRate: new(rental.Cents(1_00))}), []string{"Zephyr II", "Tempest II"})
		s.equal("a booking goes on", s.giveBack("ann", "").Status, rental.Returned)
	},

	"a unicorn that changes type keeps a booking that was made meanwhile": func(s *shop) {
		s.book("ann", "Stardust")
		operator := s.operator(19, func(commit int) error {
			if commit == 1 {
				s.giveBack("ann", "")
				s.book("ann", "Prism")
			}
			return nil
		})
		entries := fleetfile.Starter()[:3]
		for i := range entries {
			entries[i].Type = "Vintage"
		}
		_, err := operator.Apply(s.Context(), rental.Updates(entries...))
		s.ok(err)
		s.equal("free", s.names(rental.Query{Type: "Vintage", AvailableOnly: true}), []string{"Stardust", "Moonbeam"})
	},

	"another operator's change is kept, or stops a file that clashes with it": func(s *shop) {
		stardust := fleetfile.Starter()[0]
		meanwhile := func(entry rental.Entry) *rental.Service {
			return s.operator(19, func(int) error {
				s.apply(entry)
				return nil
			})
		}
		stardust.Description = "Theirs."
		reprice := rental.Update{Entry: rental.Entry{ID: "uc-001", HourlyRate: 1}, Omitted: rental.AllFields &^ (rental.IDField | rental.HourlyRateField)}
		_, err := meanwhile(stardust).Apply(s.Context(), []rental.Update{reprice})
		s.ok(err)
		stardust.HourlyRate = 1
		s.equal("both changes", s.entries()["uc-001"], stardust)

		stardust.Name = "Clover 0"
		_, err = meanwhile(Herd(1)[0]).Apply(s.Context(), rental.Updates(stardust))
		// An UpdateError would say that nothing was written, and by now part of a larger file may be.
		if _, wroteNothing := errors.AsType[*rental.UpdateError](err); wroteNothing || !strings.Contains(fmt.Sprint(err), `name belongs to "Clover 0"`) {
			s.Errorf("got %v", err)
		}
	},

	"a chain of renames can be stopped at any point": func(s *shop) {
		s.checkRenames([]string{"Moonbeam", "Prism", "Aurora", "Zephyr", "Tempest", "Thistle"}, 0)
	},

	"a ring of renames can be stopped at any point": func(s *shop) {
		s.checkRenames([]string{"Moonbeam", "Prism", "Aurora", "Zephyr", "Stardust", "Tempest"}, 1)
	},
}

// checkRenames gives the starter six new names, two in a commit, and stops before each commit in
// turn. From there it both goes back and goes on. At most shared names may belong to two unicorns.
func (s *shop) checkRenames(names []string, shared int) {
	before, after := fleetfile.Starter(), fleetfile.Starter()
	for i, name := range names {
		after[i].Name = name
	}
	stopped := errors.New("stopped")
	for stopAt := 2; stopAt <= 3; stopAt++ {
		for _, final := range [][]rental.Entry{before, after} {
			s.apply(before...)
			_, err := s.operator(2, func(commit int) error {
				if commit == stopAt {
					return stopped
				}
				return nil
			}).Apply(s.Context(), rental.Updates(after...))
			s.equal("error", err, stopped)

			stored, distinct := s.entries(), map[string]bool{}
			for i := range before {
				entry := stored[before[i].ID]
				if entry != before[i] && entry != after[i] {
					s.Errorf("%s is called %s", entry.ID, entry.Name)
				}
				distinct[entry.Name] = true
				s.equal("found by name", s.find(entry.Name).Name, entry.Name)
			}
			if len(distinct) < len(before)-shared {
				s.Errorf("the names are %v", slices.Sorted(maps.Keys(distinct)))
			}

			s.apply(final...)
			for _, entry := range final {
				s.equal("in the end", s.find(entry.Name), entry)
			}
		}
	}
}

func (s *shop) find(name string) rental.Entry {
	s.Helper()
	offer, err := s.service.Quote(s.Context(), name)
	s.ok(err)
	return offer.Entry
}

// entries returns the catalogue by id.
func (s *shop) entries() map[string]rental.Entry {
	s.Helper()
	fleet, err := s.service.Fleet(s.Context())
	s.ok(err)
	entries := map[string]rental.Entry{}
	for _, unicorn := range fleet {
		entries[unicorn.ID] = unicorn.Entry
	}
	return entries
}

// operator returns a second service on the shop's store. It calls beforeCommit with the number of
// each commit, from 1, and fails the commit if that returns an error.
func (s *shop) operator(maxEdits int, beforeCommit func(int) error) *rental.Service {
	return rental.NewService(&hookedStore{Store: s.store, maxEdits: maxEdits, beforeCommit: beforeCommit}, time.Now)
}

type hookedStore struct {
	rental.Store
	maxEdits, commits int
	beforeCommit      func(int) error
}

func (h *hookedStore) MaxEdits() int { return h.maxEdits }

func (h *hookedStore) Commit(ctx context.Context, change rental.Change) error {
	h.commits++
	if err := h.beforeCommit(h.commits); err != nil {
		return err
	}
	return h.Store.Commit(ctx, change)
}
