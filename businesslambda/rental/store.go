package rental

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Store is a database. It knows none of the rental rules: it only reads, and commits a change
// whole or not at all.
//
// Every read sees all that was committed before it began. A lookup that finds nothing returns
// nil and no error. The tests in package storetest give the rest of the contract.
type Store interface {
	// Header returns the zero Header for an empty store.
	Header(ctx context.Context) (Header, error)
	// Unicorn finds a unicorn, retired or not, by the Key of its id or name.
	Unicorn(ctx context.Context, key string) (*Unicorn, error)
	// Search returns the first unicorns that match, in the order of their positions. A store that
	// pays for each unicorn that it looks at may stop early, and then says where it stopped.
	Search(ctx context.Context, search Search) (found []Unicorn, stoppedAt *Position, err error)
	// Names returns ids and names in order, starting at the key from.
	Names(ctx context.Context, from string, limit int) ([]Name, error)
	// Fleet returns every unicorn, in the order of their ids' keys.
	Fleet(ctx context.Context) ([]Unicorn, error)

	// Booking finds a booking by its id.
	Booking(ctx context.Context, id string) (*Booking, error)
	// Bookings returns a customer's bookings with a Number below before, highest first.
	Bookings(ctx context.Context, customer string, before int64, limit int) ([]Booking, error)
	// Outcome finds the answer that an operation was given, if it has run.
	Outcome(ctx context.Context, op Operation) (*Outcome, error)

	// Commit returns ErrConflict, having changed nothing, if a condition of the change fails.
	Commit(ctx context.Context, change Change) error
	// MaxEdits is how many unicorns one Change may add or revise.
	MaxEdits() int
}

// ErrConflict means that another write changed what was read. The caller should read and decide
// again.
var ErrConflict = errors.New("the data changed in the meantime")

// ErrBusy means that the service or its store is overloaded, and a later try may work.
var ErrBusy = errors.New("the rental service is busy")

// Format is the version of the stored data that this program reads and writes.
const Format = 1

// A Header describes the store as a whole.
type Header struct {
	Format int `json:"format"`
	// Unicorns is the size of the fleet.
	Unicorns int `json:"unicorns"`
	// Types names the fleet's types, up to MaxTypesListed of them.
	Types []string `json:"types"`
}

// CheckFormat refuses data from a later version, which this one might damage.
func CheckFormat(format int) error {
	if format > Format {
		return fmt.Errorf("the data is in format %d, and this program knows only up to %d: use a newer version", format, Format)
	}
	return nil
}

// A Position orders unicorns by the keys of their type, then id.
type Position struct{ Type, ID string }

// Position returns the entry's place in the list.
func (e Entry) Position() Position { return Position{Type: Key(e.Type), ID: Key(e.ID)} }

// A Search says which unicorns to find. It never matches one that has retired.
type Search struct {
	After Position
	// OneType matches only the type of After.
	OneType       bool
	MaxHourlyRate Cents
	// NotBookedSince, unless it is zero, leaves out each unicorn whose booking began after it.
	NotBookedSince time.Time
	Limit          int
}

// A Name is a key by which a unicorn can be found. Ids and names share one namespace, so each
// unicorn has up to two.
type Name struct {
	Key     string
	Unicorn string // the name of the unicorn that has the key
	Retired bool
}

// An Operation identifies one write that a customer asked for. Every delivery of that request
// has the same one.
type Operation struct {
	Customer string `json:"customer"`
	ID       string `json:"operation_id"`
	// SentAt is when the request was first sent, by which a very late copy is recognised. The zero
	// time means now.
	SentAt time.Time `json:"-"`
}

// An Outcome is an operation's answer, kept so that a replay cannot act again.
// It holds a booking's id or a refusal.
type Outcome struct {
	Operation
	BookingID string   `json:"booking_id,omitempty"`
	Refusal   *Refusal `json:"refusal,omitempty"`
	// ExpiresAt is the time, in Unix seconds, after which the store may delete the outcome. A store
	// need not read it back.
	ExpiresAt int64 `json:"expires_at"`
}
