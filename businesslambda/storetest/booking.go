package storetest

import (
	"strings"
	"time"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
)

var bookingTests = map[string]func(*shop){
	"a rental from booking to receipt": func(s *shop) {
		booking := s.book("ann", "uc-006")
		want := rental.Booking{
			ID: booking.ID, Customer: "ann", Number: 1, UnicornID: "uc-006", UnicornName: "Tempest", UnicornType: "Winged",
			Image: "tempest.svg", HourlyRate: 250_00, Status: rental.Booked, BookedAt: opening, Minutes: 1, Total: 4_17,
		}
		s.equal("booking", booking, want)
		s.equal("available", s.available(), 5)

		s.wait(90*time.Minute + time.Second)
		want.Minutes, want.Total = 91, 379_17
		s.equal("active", *s.history("ann").Active, want)

		want.Status, want.EndedAt = rental.Returned, opening.Add(90*time.Minute+time.Second)
		s.equal("receipt", s.giveBack("ann", ""), want)
		s.wait(time.Hour)
		s.equal("history", s.history("ann"), rental.History{Ended: []rental.Booking{want}})
		s.equal("available", s.available(), 6)
	},

	"one unicorn for a customer, and one customer for a unicorn": func(s *shop) {
		booking := s.book("ann", "Prism")
		s.refused(s.tryBook("ann", "Zephyr"), rental.AlreadyRenting, "Prism", booking.ID)
		s.refused(s.tryBook("bob", "Prism"), rental.Unavailable, "Prism")
		s.equal("available", s.available(), 5)
	},

	"repeating a booking or a return gives the same answer": func(s *shop) {
		booking := s.book("ann", "Prism")
		s.equal("second booking", s.book("ann", "uc-003"), booking)
		receipt := s.giveBack("ann", "")
		s.wait(time.Hour)
		s.equal("second return", s.giveBack("ann", ""), receipt)
		s.equal("return by id", s.giveBack("ann", " "+strings.ToUpper(booking.ID)), receipt)
		s.equal("rentals", len(s.history("ann").Ended), 1)
	},

	"a return that names a booking ends no other": func(s *shop) {
		s.book("ann", "Prism")
		receipt := s.giveBack("ann", "")
		second := s.book("ann", "Prism")
		s.equal("old receipt", s.giveBack("ann", receipt.ID), receipt)
		for _, id := range []string{"bk-unknown", "no such thing", strings.Repeat("\ufdfa", rental.MaxText)} {
			_, err := s.service.Return(s.Context(), newOp("ann"), id)
			s.refused(err, rental.NoSuchBooking)
		}
		s.equal("active", *s.history("ann").Active, second)
	},

	"nobody sees or ends another's booking": func(s *shop) {
		booking := s.book("ann", "Prism")
		_, err := s.service.Return(s.Context(), newOp("bob"), booking.ID)
		s.refused(err, rental.NoSuchBooking)
		_, err = s.service.Return(s.Context(), newOp("bob"), "")
		s.refused(err, rental.NeverRented)
		s.equal("bob's history", s.history("bob"), rental.History{})
		s.equal("ann's booking", *s.history("ann").Active, booking)
	},

	"a late copy of any operation does nothing": func(s *shop) {
		ctx := s.Context()
		book, rebook, refusedBook := newOp("ann"), newOp("ann"), newOp("bob")
		refusedReturn, giveBack, giveBackAgain := newOp("ann"), newOp("ann"), newOp("ann")
		deliver := func() (answers []any) {
			for _, attempt := range []func() (rental.Booking, error){
				func() (rental.Booking, error) { return s.service.Return(ctx, refusedReturn, "") },
				func() (rental.Booking, error) { return s.service.Book(ctx, book, order("Prism")) },
				func() (rental.Booking, error) { return s.service.Book(ctx, rebook, order("Prism")) },
				func() (rental.Booking, error) { return s.service.Book(ctx, refusedBook, order("Prism")) },
				func() (rental.Booking, error) { return s.service.Return(ctx, giveBack, "") },
				func() (rental.Booking, error) { return s.service.Return(ctx, giveBackAgain, "") },
			} {
				booking, err := attempt()
				answers = append(answers, booking.ID, err)
			}
			return answers
		}
		answers := deliver()

		s.wait(rental.OutcomeLifetime - time.Minute)
		s.equal("answers with all unicorns free", deliver(), answers)
		s.equal("available", s.available(), 6)
		s.book("cat", "Prism")
		s.book("ann", "Zephyr")
		s.equal("answers after others have booked", deliver(), answers)
		s.equal("available", s.available(), 4)
	},

	"a booking at a rate that has changed is refused, for good": func(s *shop) {
		shown := rental.Order{Unicorn: "Stardust", HourlyRate: new(rental.Cents(75_00))}
		stardust := fleetfile.Starter()[0]
		var refused rental.Operation
		for _, rate := range []rental.Cents{750_00, 74_99} {
			stardust.HourlyRate = rate
			s.apply(stardust)
			refused = newOp("ann")
			_, err := s.service.Book(s.Context(), refused, shown)
			s.refused(err, rental.RateChanged, rate.String())
		}
		s.apply(fleetfile.Starter()...)
		_, err := s.service.Book(s.Context(), refused, shown)
		s.refused(err, rental.RateChanged)
		s.equal("available", s.available(), 6)

		booking, err := s.service.Book(s.Context(), newOp("ann"), shown)
		s.ok(err)
		s.apply(stardust)
		again, err := s.service.Book(s.Context(), newOp("ann"), shown)
		s.ok(err)
		s.equal("a repeat after the rate has changed", again, booking)
	},

	"a quote is what a booking would be, and writes nothing": func(s *shop) {
		offer, err := s.service.Quote(s.Context(), " PRISM")
		s.ok(err)
		s.equal("quote", []any{offer, s.available()}, []any{rental.Offer{Entry: fleetfile.Starter()[2], Available: true}, 6})
		s.book("ann", "Prism")
		_, err = s.service.Quote(s.Context(), "Prism")
		s.refused(err, rental.Unavailable)
		_, err = s.service.Quote(s.Context(), "Prsim")
		s.refused(err, rental.NoSuchUnicorn, "Did you mean Prism?")
	},

	"a copy that outlives its outcome does nothing": func(s *shop) {
		op := rental.Operation{Customer: "ann", ID: "1", SentAt: opening}
		_, err := s.service.Return(s.Context(), op, "")
		s.refused(err, rental.NeverRented)

		// Whether a store has deleted the outcome yet is up to it. An id that it never saw is the
		// same to it as one that it has forgotten.
		s.wait(rental.OutcomeLifetime)
		booking := s.book("ann", "Prism")
		op.ID = "forgotten"
		_, err = s.service.Return(s.Context(), op, "")
		s.refused(err, rental.TooLate)
		op.Customer = "bob"
		_, err = s.service.Book(s.Context(), op, order("Zephyr"))
		s.refused(err, rental.TooLate)
		s.equal("afterwards", []any{*s.history("ann").Active, s.available()}, []any{booking, 5})
	},

	"the operator ends every booking": func(s *shop) {
		s.book("ann", "Prism")
		s.wait(rental.MaxDuration)
		want := []string{s.book("bob", "Stardust").ID, s.book("cat", "Zephyr").ID}
		var ended []string
		s.ok(s.service.EndAll(s.Context(), func(receipt rental.Booking) { ended = append(ended, receipt.ID) }))
		s.equal("ended", []any{ended, s.available(), s.history("cat").Ended[0].Status}, []any{want, 6, rental.Returned})
	},

	"a clock that runs behind cannot end a booking before it began": func(s *shop) {
		s.book("ann", "Stardust")
		s.wait(-time.Minute)
		receipt := s.giveBack("ann", "")
		s.equal("receipt", []any{receipt.EndedAt, receipt.Minutes, receipt.Total}, []any{opening, 1, rental.Cents(1_25)})
	},

	"history pages through every booking, newest first": func(s *shop) {
		var want []string
		for range 2 * rental.HistoryLimit {
			want = append([]string{s.book("ann", "Prism").ID}, want...)
			s.giveBack("ann", "")
		}
		s.book("ann", "Zephyr")
		first := s.history("ann")
		second, err := s.service.History(s.Context(), "ann", first.NextCursor)
		s.ok(err)
		var got []string
		for _, booking := range append(first.Ended, second.Ended...) {
			got = append(got, booking.ID)
		}
		s.equal("ids", got, want)
		s.equal("ends", []any{first.Active.UnicornName, second.Active, second.NextCursor}, []any{"Zephyr", nil, ""})

		_, err = s.service.History(s.Context(), "bob", first.NextCursor)
		s.refused(err, rental.BadCursor)
	},

	"the operator ends any booking": func(s *shop) {
		booking := s.book("ann", "Prism")
		receipt, err := s.service.End(s.Context(), booking.ID)
		s.ok(err)
		s.equal("history", s.history("ann"), rental.History{Ended: []rental.Booking{receipt}})
		s.book("ann", "Zephyr")
		again, err := s.service.End(s.Context(), booking.ID)
		s.ok(err)
		s.equal("again", []any{again, s.available()}, []any{receipt, 5})
		_, err = s.service.End(s.Context(), "")
		s.refused(err, rental.NoSuchBooking)
	},
}

var expiryTests = map[string]func(*shop){
	"readers see a booking expire after exactly 24 hours": func(s *shop) {
		s.book("ann", "Stardust")
		s.wait(rental.MaxDuration - time.Second)
		s.equal("before", []any{s.history("ann").Active.Status, s.available()}, []any{rental.Booked, 5})
		for range 2 {
			s.wait(time.Second)
			history := s.history("ann")
			b := history.Ended[0]
			s.equal("after", []any{history.Active, b.Status, b.EndedAt, b.Minutes, b.Total, s.available()},
				[]any{nil, rental.Expired, opening.Add(rental.MaxDuration), 1440, rental.Cents(1800_00), 6})
			s.wait(100 * time.Hour)
		}
	},

	"the next write settles expired bookings": func(s *shop) {
		expired := []rental.Booking{s.book("ann", "Stardust"), s.book("bob", "Prism"), s.book("cat", "Zephyr"), s.book("dan", "Aurora")}
		s.wait(30 * time.Hour)
		s.book("ann", "Prism") // her own, and Bob's
		s.book("cat", "Zephyr")
		s.equal("a late return", s.giveBack("dan", "").Status, rental.Expired)
		s.equal("a return after settling", s.giveBack("bob", "").Status, rental.Expired)
		for _, booking := range expired {
			stored, err := s.store.Booking(s.Context(), booking.ID)
			s.ok(err)
			s.equal(booking.Customer, []any{stored.Status, stored.Total}, []any{rental.Expired, 24 * booking.HourlyRate})
		}
		s.equal("available", s.names(rental.Query{AvailableOnly: true}), []string{"Stardust", "Moonbeam", "Aurora", "Tempest"})
	},
}
