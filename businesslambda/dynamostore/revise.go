package dynamostore

import (
	"context"
	"errors"

	"example.com/unicornrentals/businesslambda/rental"
)

// entryAttributes are the attributes of a [rental.Entry].
var entryAttributes = []string{"unicorn_id", "name", "type", "description", "hourly_cents", "image", "retired"}

// A bookingRule says whether a revision fails if the unicorn's booking has changed since it was
// read. It matters only if the unicorn gets a new copy in the listing, as that includes the booking.
type bookingRule bool

const (
	requireSameBooking bookingRule = true
	allowAnyBooking    bookingRule = false // the caller must call refreshListing afterwards
)

// needsNewListing reports whether a unicorn changes its type or comes back from retirement.
func needsNewListing(r rental.Revision) bool {
	return !r.New.Retired && (r.Old.Retired || r.Old.Position() != r.New.Position())
}

// revise changes the entry's attributes in place, so that the booking stays as customers left it.
func (tx *transaction) revise(revision rental.Revision, rule bookingRule) {
	old, entry := revision.Old, revision.New
	before, after := tx.encode(old.Entry), tx.encode(entry)
	unicorn, listing := always(), always()
	unicorn.increment("version")
	for _, attribute := range entryAttributes {
		unicorn.require(attribute, before[attribute])
		unicorn.set(attribute, after[attribute])
		listing.set(attribute, after[attribute])
	}

	isNew := needsNewListing(revision)
	if !old.Retired && (isNew || entry.Retired) {
		tx.delete(listingKey(old.Position()), always())
	}
	if isNew {
		tx.put(listingKey(entry.Position()), rental.Unicorn{Entry: entry, Booking: old.Booking}, always())
	} else if !entry.Retired {
		tx.update(listingKey(entry.Position()), listing)
	}

	if isNew && rule == requireSameBooking {
		if old.Booking == nil {
			unicorn.require("booking", nil)
		} else {
			unicorn.require("booking.booking_id", text(old.Booking.ID))
		}
	}
	tx.update(unicornKey(rental.Key(entry.ID)), unicorn)
}

// refreshListing copies a unicorn to the listing. A customer who books or returns it meanwhile
// does the same, and so finishes the job for us.
func (s *Store) refreshListing(ctx context.Context, id string) error {
	const attempts = 10
	var first *rental.Unicorn
	for range attempts {
		unicorn, err := s.Unicorn(ctx, rental.Key(id))
		if err != nil || first != nil && unicorn.Version != first.Version {
			return err
		}
		first = unicorn
		tx := &transaction{table: s.table}
		tx.putUnicorn(*unicorn, always().require("version", number(unicorn.Version)))
		if err := s.write(ctx, tx); !errors.Is(err, rental.ErrConflict) {
			return err
		}
	}
	return rental.ErrBusy
}
