package storetest

import (
	"testing"

	"example.com/unicornrentals/businesslambda/rental"
)

// Regular is the customer whose calls [Calls] makes.
const Regular = "regular"

// A Call is one of a customer's actions, by name.
type Call struct {
	Name string
	Run  func() error
}

// Calls returns one call of each action, for measuring what each costs. Made in order, they can
// be repeated any number of times.
func Calls(t testing.TB, service *rental.Service) []Call {
	ctx := t.Context()
	errorOf := func(_ any, err error) error { return err }
	return []Call{
		{"list", func() error { return errorOf(service.List(ctx, rental.Query{Limit: 6})) }},
		{"book", func() error { return errorOf(service.Book(ctx, newOp(Regular), order("Stardust"))) }},
		{"view", func() error { return errorOf(service.History(ctx, Regular, "")) }},
		{"return", func() error { return errorOf(service.Return(ctx, newOp(Regular), "")) }},
	}
}

// Haystack returns more unicorns than a search of DynamoDB looks at. In the order of a list, the
// first and the last two cost a cent.
func Haystack() []rental.Entry {
	herd := Herd(2100)
	for i, kind := range []string{"Alpine", "Zany", "Zany"} {
		herd[i].Type, herd[i].HourlyRate = kind, 1
	}
	return herd
}

// CheckSearch checks that the cheap unicorns of a store that holds [Haystack] are found in pages of
// the given sizes.
func CheckSearch(t *testing.T, store rental.Store, wantSizes ...int) {
	s := newShop(t, store)
	query := rental.Query{MaxHourlyRate: new(rental.Cents(1))}
	for i, size := range wantSizes {
		page, err := s.service.List(t.Context(), query)
		s.ok(err)
		goesOn := i < len(wantSizes)-1
		s.equal("size, stopped short, has a cursor", []any{len(page.Offers), page.StoppedShort, page.NextCursor != ""}, []any{size, goesOn, goesOn})
		query = rental.Query{Cursor: page.NextCursor}
	}
}

// CheckPaging checks that paging reaches each of a store's unicorns exactly once.
func CheckPaging(t *testing.T, store rental.Store, unicorns int) {
	s := newShop(t, store)
	names, seen := s.names(rental.Query{Limit: rental.MaxLimit}), map[string]bool{}
	for _, name := range names {
		seen[name] = true
	}
	s.equal("listed, and distinct", []int{len(names), len(seen)}, []int{unicorns, unicorns})
}
