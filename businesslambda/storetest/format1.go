package storetest

import (
	"testing"
	"time"

	"example.com/unicornrentals/businesslambda/rental"
)

// CheckFormat1 checks that a store holds all of the format 1 fixture, and can go on from it.
// The fixtures stand for users' data: a later format migrates them, and never rewrites them.
func CheckFormat1(t *testing.T, store rental.Store) {
	s := newShop(t, store)
	s.wait(26 * time.Hour)
	fleet, err := s.service.Fleet(t.Context())
	s.ok(err)
	retired := rental.Entry{ID: "uc-007", Name: "Étoile", Type: "Fée", Description: "At rest.", HourlyRate: 99_95, Retired: true}
	s.equal("fleet", []any{len(fleet), fleet[6].Entry}, []any{7, retired})
	s.equal("free", s.names(rental.Query{AvailableOnly: true}), []string{"Stardust", "Moonbeam", "Aurora", "Zephyr", "Tempest"})
	s.equal("cheap", s.names(rental.Query{MaxHourlyRate: new(rental.Cents(120_00))}), []string{"Stardust", "Moonbeam", "Prism"})
	s.refused(s.tryBook("eve", "étoile"), rental.Unavailable, "retired")

	summary := func(b rental.Booking) []any {
		return []any{b.UnicornName, b.Status, b.BookedAt.Sub(opening), b.Minutes, b.Total}
	}
	ann := s.history("ann")
	s.equal("active", summary(*ann.Active), []any{"Prism", rental.Booked, 25 * time.Hour, 60, rental.Cents(120_00)})
	s.equal("returned", summary(ann.Ended[0]), []any{"Tempest", rental.Returned, 0 * time.Hour, 30, rental.Cents(125_00)})
	s.equal("settled", summary(s.history("bob").Ended[0]), []any{"Prism", rental.Expired, 0 * time.Hour, 1440, rental.Cents(2880_00)})
	s.equal("unsettled", summary(s.history("cat").Ended[0]), []any{"Zephyr", rental.Expired, 0 * time.Hour, 1440, rental.Cents(4800_00)})

	s.equal("a return", s.giveBack("ann", ann.Active.ID).Total, rental.Cents(120_00))
	s.equal("a new booking", s.book("ann", "Zephyr").Number, 3)

	// The fixture's outcomes have no expiry. They outlast the writes that delete later ones, and
	// still give their first answers, though Tempest is now free.
	s.wait(2 * rental.OutcomeLifetime)
	s.book("eve", "Stardust")
	replayed, err := s.service.Book(t.Context(), rental.Operation{Customer: "ann", ID: "first"}, order("Tempest"))
	s.ok(err)
	s.equal("a replayed booking", replayed, ann.Ended[0])
	_, err = s.service.Book(t.Context(), rental.Operation{Customer: "dan", ID: "refused"}, order("Tempest"))
	s.refused(err, rental.Unavailable)
	s.equal("after the replays", s.available(), 5)
}
