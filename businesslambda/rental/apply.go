package rental

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Tally counts what Apply did with the updates.
type Tally struct{ Added, Updated, Unchanged int }

// errPlanIsStale means that someone else has changed the catalogue since it was read.
var errPlanIsStale = errors.New("the catalogue changed in the meantime")

// Apply adds and updates catalogue entries, and fills in each update's omitted fields. It removes
// no unicorn and changes no booking. If any update is at fault, it writes nothing and returns an
// [UpdateError].
//
// A large change is written in batches. If that is interrupted, each unicorn has either its old
// entry or its new one, and calling Apply again finishes the job.
func (s *Service) Apply(ctx context.Context, updates []Update) (Tally, error) {
	// Each try keeps what it has written, so Apply goes on for as long as the tries make progress.
	const maxTriesWithoutProgress = 60
	var tally *Tally
	writesLeft, triesWithoutProgress := math.MaxInt, 0
	for triesWithoutProgress < maxTriesWithoutProgress {
		fleet, header, err := s.readFleet(ctx)
		if err != nil {
			return Tally{}, err
		}
		isFirstTry := tally == nil
		plan, err := newPlan(fleet, updates)
		if err != nil && !isFirstTry {
			// This must not be an UpdateError, as an earlier try may have written some batches.
			return Tally{}, fmt.Errorf("%w:\n%s", errPlanIsStale, err.Error())
		} else if err != nil {
			return Tally{}, err
		}
		added, updated := len(plan.added), len(plan.revised)
		if isFirstTry {
			tally = &Tally{Added: added, Updated: updated, Unchanged: len(updates) - added - updated}
		}
		triesWithoutProgress++
		if added+updated < writesLeft {
			writesLeft, triesWithoutProgress = added+updated, 0
		}
		err = newPlanWriter(s.store, plan, header).writeAll(ctx)
		if !errors.Is(err, errPlanIsStale) && !errors.Is(err, ErrBusy) {
			return *tally, err
		}
	}
	return Tally{}, ErrBusy
}

// A planWriter commits a plan, and keeps track of which names are in use as it goes.
type planWriter struct {
	*plan
	store Store
	// newHeader goes with the first batch, so that no data is ever without its format.
	newHeader *Header
	names     nameIndex
}

func newPlanWriter(store Store, p *plan, stored Header) *planWriter {
	w := &planWriter{plan: p, store: store, names: newNameIndex(p.fleet)}
	if stored.Format != p.header.Format || stored.Unicorns != p.header.Unicorns || !slices.Equal(stored.Types, p.header.Types) {
		w.newHeader = &p.header
	}
	return w
}

func (w *planWriter) writeAll(ctx context.Context) error {
	// Revisions come first, as a new unicorn may take a name that one of them gives up.
	for _, step := range [][]int{w.revised, w.added} {
		for batch := range slices.Chunk(step, w.store.MaxEdits()) {
			if err := w.write(ctx, batch); err != nil {
				return err
			}
		}
	}
	if w.newHeader != nil {
		return w.write(ctx, nil)
	}
	return nil
}

// write commits the updates with the given indexes. After a conflict it goes on with each half,
// since a smaller commit meets fewer customers.
func (w *planWriter) write(ctx context.Context, batch []int) error {
	if len(batch) <= 1 {
		return retry(ctx, func() error {
			err := w.commit(ctx, batch)
			if errors.Is(err, ErrConflict) && len(batch) == 1 {
				return cmp.Or(w.checkNotStale(ctx, batch[0]), err)
			}
			return err
		})
	}
	if err := w.commit(ctx, batch); !errors.Is(err, ErrConflict) {
		return err
	}
	half := len(batch) / 2
	if err := w.write(ctx, batch[:half]); err != nil {
		return err
	}
	return w.write(ctx, batch[half:])
}

func (w *planWriter) commit(ctx context.Context, batch []int) error {
	change := Change{Header: w.newHeader}
	renaming := w.names.begin()
	for _, i := range batch {
		entry := &w.updates[i].Entry
		if old := w.targets[i]; old == nil {
			change.Added = append(change.Added, *entry)
			renaming.take(entry)
		} else {
			change.Revised = append(change.Revised, Revision{Old: *old, New: *entry})
			renaming.revise(&old.Entry, entry)
		}
	}
	change.Names = renaming.changes()
	if err := w.store.Commit(ctx, change); err != nil {
		return err
	}
	renaming.keep()
	w.newHeader = nil
	return nil
}

// checkNotStale returns errPlanIsStale if someone else has changed an update's unicorn.
func (w *planWriter) checkNotStale(ctx context.Context, index int) error {
	current, err := w.store.Unicorn(ctx, Key(w.updates[index].ID))
	if target := w.targets[index]; current != nil && (target == nil || current.Entry != target.Entry) {
		return errPlanIsStale
	}
	return err
}
