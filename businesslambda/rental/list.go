package rental

import (
	"cmp"
	"context"
	"strings"
	"time"
)

// The sizes of a page of unicorns.
const (
	DefaultLimit = 8
	MaxLimit     = 50
)

// A Query asks for one page of unicorns. Its zero value asks for the first of all.
type Query struct {
	Type          string `json:"type,omitempty"`
	AvailableOnly bool   `json:"available_only,omitempty"`
	MaxHourlyRate *Cents `json:"max_hourly_cents,omitempty"`
	Limit         int    `json:"limit,omitempty"`
	// Cursor goes on from an earlier page, whose filters and limit it remembers.
	Cursor string `json:"cursor,omitempty"`
	// Customer is who is asking, if that is known.
	Customer string `json:"customer,omitempty"`
}

// An Offer is a unicorn as a customer sees it.
type Offer struct {
	Entry
	Available bool `json:"available"`
	// BookingID is set only if the customer who asked has this unicorn.
	BookingID string `json:"booking_id,omitempty"`
}

// A Page of offers.
type Page struct {
	Offers     []Offer  `json:"offers"`
	Types      []string `json:"types"`
	NextCursor string   `json:"next_cursor,omitempty"`
	// StoppedShort says that the store stopped searching before the page was full. There may be
	// matches after NextCursor.
	StoppedShort bool `json:"stopped_short,omitempty"`
}

// List returns a page of the unicorns that are not retired.
//
// It refuses with BadCursor, and with NoSuchUnicorn if no unicorn has the type.
func (s *Service) List(ctx context.Context, q Query) (Page, error) {
	place, err := q.start()
	if err != nil {
		return Page{}, err
	}
	var page Page
	header, err := s.read(ctx, func() (err error) {
		page, err = s.readPage(ctx, place, q.Customer)
		return err
	})
	if err != nil {
		return Page{}, err
	}
	if len(page.Offers) == 0 && place.oneType && q.Cursor == "" {
		if err := s.checkTypeExists(ctx, q.Type, header); err != nil {
			return Page{}, err
		}
	}
	page.Types = header.Types
	return page, nil
}

func (s *Service) readPage(ctx context.Context, place listCursor, customer string) (Page, error) {
	if len(place.after.Type) > maxIDBytes {
		return Page{}, nil // no type is that long, and DynamoDB might refuse it as a key
	}
	now, limit := s.now(), cmp.Or(place.limit, DefaultLimit)
	// One unicorn more than the limit shows whether the list goes on.
	search := Search{After: place.after, OneType: place.oneType, MaxHourlyRate: place.maxRate, Limit: limit + 1}
	if place.availableOnly {
		search.NotBookedSince = now.Add(-MaxDuration) // an older booking has expired
	}
	found, stoppedAt, err := s.store.Search(ctx, search)
	if err != nil {
		return Page{}, err
	}
	if len(found) > limit {
		found = found[:limit]
		stoppedAt = new(found[limit-1].Position())
	}

	var page Page
	for _, unicorn := range found {
		page.Offers = append(page.Offers, offerTo(customer, unicorn, now))
	}
	if stoppedAt != nil {
		place.after = *stoppedAt
		page.NextCursor, page.StoppedShort = place.cursor(), len(found) < limit
	}
	return page, nil
}

// checkTypeExists tells a mistyped type from one whose unicorns were all filtered out.
func (s *Service) checkTypeExists(ctx context.Context, kind string, header Header) error {
	unfiltered := listCursor{after: Position{Type: Key(kind)}, oneType: true, maxRate: MaxHourlyRate, limit: 1}
	page, err := s.readPage(ctx, unfiltered, "")
	if err != nil || len(page.Offers) > 0 {
		return err
	}
	return refuse(NoSuchUnicorn, "There is no type of unicorn called %q.%s", strings.TrimSpace(kind), listTypes(header))
}

func offerTo(customer string, unicorn Unicorn, now time.Time) Offer {
	offer := Offer{Entry: unicorn.Entry, Available: !unicorn.Held(now)}
	if !offer.Available && unicorn.Booking.Customer == customer {
		offer.BookingID = unicorn.Booking.ID
	}
	return offer
}

// start checks the query, and returns where to start. What the query leaves out is taken from its
// cursor.
func (q Query) start() (listCursor, error) {
	place := listCursor{maxRate: MaxHourlyRate}
	if err := checkText("type", q.Type); err != nil {
		return place, err
	}
	if q.Limit < 0 || q.Limit > MaxLimit {
		return place, refuse(Invalid, "The limit must be from 1 to %d.", MaxLimit)
	}
	kind := Key(q.Type)
	if q.Cursor == "" {
		place.after.Type, place.oneType = kind, kind != ""
	} else {
		isValid := place.parse(q.Cursor)
		isForThisType := kind == "" || place.oneType && kind == place.after.Type
		if !isValid || !isForThisType {
			return place, refuse(BadCursor, "That cursor is not from this list of unicorns.")
		}
	}
	place.limit = cmp.Or(q.Limit, place.limit)
	place.availableOnly = place.availableOnly || q.AvailableOnly
	if q.MaxHourlyRate != nil {
		if *q.MaxHourlyRate < 0 {
			return place, refuse(Invalid, "The highest rate cannot be negative.")
		}
		place.maxRate = min(*q.MaxHourlyRate, MaxHourlyRate)
	}
	return place, nil
}

func listTypes(header Header) string {
	if len(header.Types) == 0 {
		return ""
	}
	return " The types are " + strings.Join(header.Types, ", ") + "."
}
