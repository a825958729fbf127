package rental

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"
)

// A request that is older than maxRequestAge is not acted on, so its outcome need not be kept for
// ever. OutcomeLifetime is much longer, to allow for clocks that disagree.
const (
	maxRequestAge   = time.Hour
	OutcomeLifetime = 24 * time.Hour
)

// A snapshot is what one attempt at a write has read from the store.
type snapshot struct {
	now    time.Time
	header Header
	// latestBooking is the customer's newest booking as it is stored, or nil if they have none.
	latestBooking *Booking
	// heldUnicorn is the unicorn of latestBooking, if that is stored as Booked.
	heldUnicorn *Unicorn
	// wantedUnicorn is the one that the request names, or nil if there is no such unicorn.
	wantedUnicorn *Unicorn
}

// A decision is the answer to a write, either a booking or a refusal, and the change to commit
// before that answer is given.
type decision struct {
	change  Change
	booking Booking
	refusal *Refusal
}

// perform runs a write at most once, however often its request is delivered. It reads a
// snapshot, calls decide, and commits the change together with the answer. A second delivery
// finds that answer and returns it.
//
// decide has two ways to say no. If the answer depends on who has which unicorn, it returns a
// decision with a refusal, which is committed too. Otherwise a late copy of the request could
// book after the customer was told no. Any other no is returned as an error, and writes nothing.
func (s *Service) perform(ctx context.Context, op Operation, wanted string, decide func(snapshot) (decision, error)) (Booking, error) {
	if err := cmp.Or(checkID("customer", op.Customer), checkID("operation id", op.ID)); err != nil {
		return Booking{}, err
	}
	var d decision
	err := retry(ctx, func() error {
		seen, earlier, err := s.readSnapshot(ctx, op, wanted)
		if err != nil {
			return err
		}
		if earlier != nil {
			d, err = s.replay(ctx, *earlier, seen.now)
			return err
		}
		sentAt := cmp.Or(op.SentAt, seen.now)
		if seen.now.Sub(sentAt) > maxRequestAge {
			return refuse(TooLate, "The request took too long to arrive. Check your bookings, and try again.")
		}
		d, err = decide(seen)
		if err != nil {
			return err
		}
		d.change.Outcome = &Outcome{Operation: op, BookingID: d.booking.ID, Refusal: d.refusal, ExpiresAt: sentAt.Add(OutcomeLifetime).Unix()}
		d.change.Now = seen.now
		return s.store.Commit(ctx, d.change)
	})
	switch {
	case err != nil:
		return Booking{}, err
	case d.refusal != nil:
		return Booking{}, d.refusal
	}
	return d.booking, nil
}

// readSnapshot makes its reads in parallel. It also returns the operation's outcome, if it has
// run before.
func (s *Service) readSnapshot(ctx context.Context, op Operation, wanted string) (seen snapshot, earlier *Outcome, err error) {
	readOutcome := func() (err error) {
		earlier, err = s.store.Outcome(ctx, op)
		return err
	}
	readLatest := func() error {
		bookings, err := s.store.Bookings(ctx, op.Customer, math.MaxInt64, 1)
		if len(bookings) > 0 {
			seen.latestBooking = &bookings[0]
		}
		if err != nil || seen.latestBooking == nil || seen.latestBooking.Status != Booked {
			return err
		}
		seen.heldUnicorn, err = s.store.Unicorn(ctx, Key(seen.latestBooking.UnicornID))
		if err == nil && seen.heldUnicorn == nil {
			return fmt.Errorf("the unicorn of booking %s is missing from the store", seen.latestBooking.ID)
		}
		return err
	}
	readWanted := func() (err error) {
		seen.wantedUnicorn, err = s.findUnicorn(ctx, wanted)
		return err
	}
	header, err := s.read(ctx, readOutcome, readLatest, readWanted)
	seen.header, seen.now = header, s.now()
	return seen, earlier, err
}

// replay returns the answer that an operation was given when it first ran.
func (s *Service) replay(ctx context.Context, earlier Outcome, now time.Time) (decision, error) {
	if earlier.BookingID == "" {
		return decision{refusal: earlier.Refusal}, nil
	}
	booking, err := s.store.Booking(ctx, earlier.BookingID)
	if err != nil || booking == nil {
		return decision{}, cmp.Or(err, fmt.Errorf("booking %s is missing from the store", earlier.BookingID))
	}
	return decision{booking: booking.asOf(now)}, nil
}
