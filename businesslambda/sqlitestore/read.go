package sqlitestore

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"example.com/unicornrentals/businesslambda/rental"
)

const (
	bookingColumns = `b.id, b.customer, b.number, b.unicorn_id, b.unicorn_name, b.unicorn_type, b.image,
		b.hourly_cents, b.status, b.booked_at, b.ended_at, b.minutes, b.total_cents`
	unicornColumns = `u.id, u.name, u.type, u.description, u.hourly_cents, u.image, u.retired, u.version, ` + bookingColumns

	selectBookings = `SELECT ` + bookingColumns + ` FROM bookings b `
	selectUnicorns = `SELECT ` + unicornColumns + ` FROM unicorns u LEFT JOIN bookings b ON b.id = u.booking_id `
)

// Header implements [rental.Store].
func (s *Store) Header(ctx context.Context) (rental.Header, error) {
	header, err := first(query(ctx, s, scanHeader, `SELECT user_version, unicorns, types FROM header, pragma_user_version`))
	if header == nil {
		return rental.Header{}, err
	}
	return *header, nil
}

// Unicorn implements [rental.Store].
func (s *Store) Unicorn(ctx context.Context, key string) (*rental.Unicorn, error) {
	return first(query(ctx, s, scanUnicorn, selectUnicorns+`WHERE u.key = (SELECT unicorn_key FROM names WHERE key = ?)`, key))
}

// Search implements [rental.Store]. It never stops early.
func (s *Store) Search(ctx context.Context, search rental.Search) ([]rental.Unicorn, *rental.Position, error) {
	bookedBy := int64(math.MaxInt64)
	if !search.NotBookedSince.IsZero() {
		bookedBy = search.NotBookedSince.Unix()
	}
	found, err := query(ctx, s, scanUnicorn, searchSQL(search.OneType),
		search.After.Type, search.After.ID, search.MaxHourlyRate, bookedBy, search.Limit)
	return found, nil, err
}

// searchSQL joins the table to itself, so that l is read from the index alone. A unicorn that costs
// too much is then passed over without reading its row. CROSS JOIN makes SQLite keep that order.
func searchSQL(oneType bool) string {
	after := `(l.type_key, l.key) > (?, ?)`
	if oneType {
		after = `l.type_key = ? AND l.key > ?`
	}
	return `SELECT ` + unicornColumns + `
		FROM unicorns l CROSS JOIN unicorns u ON u.key = l.key LEFT JOIN bookings b ON b.id = u.booking_id
		WHERE NOT l.retired AND ` + after + ` AND l.hourly_cents <= ? AND (b.id IS NULL OR b.booked_at <= ?)
		ORDER BY l.type_key, l.key LIMIT ?`
}

// Names implements [rental.Store].
func (s *Store) Names(ctx context.Context, from string, limit int) ([]rental.Name, error) {
	scan := func(rows *sql.Rows, n *rental.Name) error { return rows.Scan(&n.Key, &n.Unicorn, &n.Retired) }
	return query(ctx, s, scan, `SELECT n.key, u.name, u.retired FROM names n JOIN unicorns u ON u.key = n.unicorn_key
		WHERE n.key >= ? ORDER BY n.key LIMIT ?`, from, limit)
}

// Fleet implements [rental.Store].
func (s *Store) Fleet(ctx context.Context) ([]rental.Unicorn, error) {
	return query(ctx, s, scanUnicorn, selectUnicorns+`ORDER BY u.key`)
}

// Booking implements [rental.Store].
func (s *Store) Booking(ctx context.Context, id string) (*rental.Booking, error) {
	return first(query(ctx, s, scanBooking, selectBookings+`WHERE id = ?`, id))
}

// Bookings implements [rental.Store].
func (s *Store) Bookings(ctx context.Context, customer string, before int64, limit int) ([]rental.Booking, error) {
	return query(ctx, s, scanBooking, selectBookings+`WHERE customer = ? AND number < ? ORDER BY number DESC LIMIT ?`, customer, before, limit)
}

// Outcome implements [rental.Store].
func (s *Store) Outcome(ctx context.Context, op rental.Operation) (*rental.Outcome, error) {
	scan := func(rows *sql.Rows, o *rental.Outcome) error {
		var refusal rental.Refusal
		err := rows.Scan(&o.BookingID, &refusal.Reason, &refusal.Message)
		o.Operation = op
		if refusal.Reason != "" {
			o.Refusal = &refusal
		}
		return err
	}
	return first(query(ctx, s, scan, `SELECT booking_id, refusal_reason, refusal_message FROM outcomes
		WHERE customer = ? AND operation_id = ?`, op.Customer, op.ID))
}

func query[T any](ctx context.Context, s *Store, scan func(*sql.Rows, *T) error, text string, args ...any) ([]T, error) {
	statement, err := s.prepared(ctx, text)
	if err != nil {
		return nil, err
	}
	rows, err := whileLocked(ctx, func() (*sql.Rows, error) { return statement.QueryContext(ctx, args...) })
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

func first[T any](values []T, err error) (*T, error) {
	if err != nil || len(values) == 0 {
		return nil, err
	}
	return &values[0], nil
}

func scanHeader(rows *sql.Rows, h *rental.Header) error {
	var types []byte
	if err := rows.Scan(&h.Format, &h.Unicorns, &types); err != nil {
		return err
	}
	return json.Unmarshal(types, &h.Types)
}

func scanUnicorn(rows *sql.Rows, u *rental.Unicorn) error {
	var b rental.Booking
	fields := []any{&u.ID, &u.Name, &u.Type, &u.Description, &u.HourlyRate, &u.Image, &u.Retired, &u.Version}
	err := rows.Scan(append(fields, bookingFields(&b)...)...)
	if b.ID != "" {
		u.Booking = &b
	}
	return err
}

func scanBooking(rows *sql.Rows, b *rental.Booking) error { return rows.Scan(bookingFields(b)...) }

// bookingFields returns where to scan bookingColumns. Those are all NULL in the row of a unicorn
// that is free.
func bookingFields(b *rental.Booking) []any {
	return []any{
		orZero(&b.ID), orZero(&b.Customer), orZero(&b.Number), orZero(&b.UnicornID), orZero(&b.UnicornName),
		orZero(&b.UnicornType), orZero(&b.Image), orZero(&b.HourlyRate), orZero(&b.Status),
		unixTime(&b.BookedAt), unixTime(&b.EndedAt), orZero(&b.Minutes), orZero(&b.Total),
	}
}

type scanner func(value any) error

func (scan scanner) Scan(value any) error { return scan(value) }

// orZero scans NULL as the zero value.
func orZero[T any](field *T) scanner {
	return func(value any) error {
		var nullable sql.Null[T]
		err := nullable.Scan(value)
		*field = nullable.V
		return err
	}
}

func unixTime(field *time.Time) scanner {
	return func(value any) error {
		if seconds, ok := value.(int64); ok {
			*field = time.Unix(seconds, 0).UTC()
		}
		return nil
	}
}
