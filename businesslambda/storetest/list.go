package storetest

import (
	"slices"
	"strings"

	"example.com/unicornrentals/businesslambda/rental"
)

var listTests = map[string]func(*shop){
	"filters hold from page to page": func(s *shop) {
		s.book("ann", "Moonbeam")
		for _, limit := range []int{0, 1, 2, 6} {
			for want, query := range map[string]rental.Query{
				"Stardust Moonbeam Prism Aurora Zephyr Tempest": {},
				"Zephyr Tempest":                       {Type: " wINGED "},
				"Stardust Prism Aurora Zephyr Tempest": {AvailableOnly: true},
				"Stardust Moonbeam Prism":              {MaxHourlyRate: new(rental.Cents(120_00))},
				"Prism":                                {Type: "rainbow", MaxHourlyRate: new(rental.Cents(129_99))},
				"":                                     {MaxHourlyRate: new(rental.Cents(0))},
			} {
				query.Limit = limit
				s.equal("names", strings.Join(s.names(query), " "), want)
			}
		}
	},

	"a type whose unicorns are all filtered out is no mistake": func(s *shop) {
		s.equal("names", s.names(rental.Query{Type: "Winged", MaxHourlyRate: new(rental.Cents(1))}), []string{})
		_, err := s.service.List(s.Context(), rental.Query{Type: "Wing", MaxHourlyRate: new(rental.Cents(1))})
		s.refused(err, rental.NoSuchUnicorn)
	},

	"the last page has no cursor, even when it is full": func(s *shop) {
		page, err := s.service.List(s.Context(), rental.Query{Limit: 6})
		s.ok(err)
		s.equal("page", []any{len(page.Offers), page.NextCursor, page.Types}, []any{6, "", []string{"Classic", "Rainbow", "Winged"}})
	},

	"paging reaches each unicorn once": func(s *shop) {
		herd := Herd(40)
		// Types that start alike, and keys as long as they can be.
		herd[0].Type, herd[1].Type = "Breed", "Breed 1 b"
		herd[2].Type, herd[2].ID = strings.Repeat("é", 32), strings.Repeat("馬", 21)
		herd[3].Type = strings.Repeat("ü", 32)
		s.apply(herd...)
		for _, limit := range []int{3, 23, rental.MaxLimit} {
			names := s.names(rental.Query{Limit: limit})
			s.equal("count", len(names), 46)
			s.equal("distinct", len(slices.Compact(slices.Sorted(slices.Values(names)))), 46)
		}
		s.equal("by the longest keys", len(s.names(rental.Query{Limit: 45})), 46)
		s.equal("one type", s.names(rental.Query{Type: "breed"}), []string{"Clover 0"})
		s.equal("a rare price", s.names(rental.Query{MaxHourlyRate: new(rental.Cents(5000))}), []string{"Clover 0"})
	},

	"a filtered page is full, and its cursor remembers the limit": func(s *shop) {
		herd := Herd(40)
		for i := 0; i < len(herd); i += 8 {
			herd[i].HourlyRate = 1
		}
		s.apply(herd...)
		var sizes []int
		for query := (rental.Query{MaxHourlyRate: new(rental.Cents(1)), Limit: 2}); query != (rental.Query{}); {
			page, err := s.service.List(s.Context(), query)
			s.ok(err)
			s.equal("stopped short", page.StoppedShort, false)
			sizes, query = append(sizes, len(page.Offers)), rental.Query{Cursor: page.NextCursor}
		}
		s.equal("sizes", sizes, []int{2, 2, 1})
	},

	"only its customer sees a unicorn's booking": func(s *shop) {
		booking := s.book("ann", "Stardust")
		for customer, want := range map[string]string{"ann": booking.ID, "bob": "", "": ""} {
			page, err := s.service.List(s.Context(), rental.Query{Customer: customer})
			s.ok(err)
			s.equal(customer, []any{page.Offers[0].BookingID, page.Offers[0].Available}, []any{want, false})
		}
	},

	"a cursor belongs to its list": func(s *shop) {
		page, err := s.service.List(s.Context(), rental.Query{Type: "Classic", Limit: 1})
		s.ok(err)
		s.equal("the same filter again", s.names(rental.Query{Type: "classic", Cursor: page.NextCursor}), []string{"Moonbeam"})
		_, err = s.service.List(s.Context(), rental.Query{Type: "Winged", Cursor: page.NextCursor})
		s.refused(err, rental.BadCursor)
		_, err = s.service.History(s.Context(), "ann", page.NextCursor)
		s.refused(err, rental.BadCursor)
	},

	"names match in any case, form and spacing": func(s *shop) {
		s.apply(rental.Entry{ID: "Ü-1", Name: "Étoile Süße", Type: "Fée", Description: "-", HourlyRate: 1})
		for _, typed := range []string{"ü-1", " U\u0308-1\n", "ÉTOILE SÜSSE", "e\u0301toile\u00a0 su\u0308ße", "Éｔｏｉｌｅ Süße"} {
			s.equal(typed, s.book("ann", typed).UnicornID, "Ü-1")
		}
		s.equal("type", s.names(rental.Query{Type: "FE\u0301E"}), []string{"Étoile Süße"})
	},

	"a miss suggests near names, or lists the types": func(s *shop) {
		for typed, want := range map[string]string{
			"Stradust": "Did you mean Stardust?", "zefir": "Did you mean Zephyr?", "moon": "Did you mean Moonbeam?",
			"uc-3": "Did you mean Prism?", "Xephyr": "Did you mean Zephyr?", "uc-007": "Classic, Rainbow, Winged",
			"Tempest the Winged": "Did you mean Tempest?",
			"Bob":                "Classic, Rainbow, Winged", "'; DROP TABLE unicorns; --": "Classic, Rainbow, Winged",
			strings.Repeat("\ufdfa", rental.MaxText): "Classic, Rainbow, Winged", // far longer as a key
		} {
			s.refused(s.tryBook("ann", typed), rental.NoSuchUnicorn, want)
		}
		s.apply(Herd(45)...)
		s.refused(s.tryBook("ann", "Tempist"), rental.NoSuchUnicorn, "Did you mean Tempest?")
		for _, kind := range []string{"Wing", strings.Repeat("\ufdfa", rental.MaxText)} {
			_, err := s.service.List(s.Context(), rental.Query{Type: kind})
			s.refused(err, rental.NoSuchUnicorn, "Classic, Rainbow, Winged")
		}
	},
}
