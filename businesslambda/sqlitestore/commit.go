package sqlitestore

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"example.com/unicornrentals/businesslambda/rental"
)

// Commit implements [rental.Store].
func (s *Store) Commit(ctx context.Context, change rental.Change) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		w := writer{ctx: ctx, store: s, tx: tx, statements: map[string]*sql.Stmt{}}
		for _, handover := range change.Handovers {
			w.handOver(handover.Unicorn, handover.To)
		}
		for _, b := range change.Ended {
			w.row(`UPDATE bookings SET status = ?, ended_at = ?, minutes = ?, total_cents = ? WHERE id = ? AND status = 'booked'`,
				b.Status, b.EndedAt.Unix(), b.Minutes, b.Total, b.ID)
		}
		if b := change.Started; b != nil {
			w.row(`INSERT INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?) ON CONFLICT DO NOTHING`,
				b.Customer, b.Number, b.ID, b.UnicornID, b.UnicornName, b.UnicornType, b.Image, b.HourlyRate,
				b.Status, b.BookedAt.Unix(), b.Minutes, b.Total)
		}
		if change.Outcome != nil {
			w.outcome(*change.Outcome)
			w.deleteExpiredOutcomes(change.Now)
		}

		if change.Header != nil {
			w.header(*change.Header)
		}
		for _, entry := range change.Added {
			w.add(entry)
		}
		for _, revision := range change.Revised {
			w.revise(revision.Old.Entry, revision.New)
		}
		for _, name := range change.Names {
			w.changeName(name)
		}
		return w.err
	})
}

// A writer runs a transaction's statements until the first one fails.
type writer struct {
	ctx        context.Context
	store      *Store
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// row runs a statement that must change one row. Each statement has its condition in its SQL, so
// changing no row means a conflict.
func (w *writer) row(text string, args ...any) {
	if changed := w.exec(text, args...); changed == 0 && w.err == nil {
		w.err = rental.ErrConflict
	}
}

func (w *writer) exec(text string, args ...any) (changed int64) {
	if w.err != nil {
		return 0
	}
	if w.statements[text] == nil {
		shared, err := w.store.prepared(w.ctx, text)
		if err != nil {
			w.err = err
			return 0
		}
		w.statements[text] = w.tx.StmtContext(w.ctx, shared)
	}
	// Not ExecContext: the transaction already ends with the context, and each ExecContext
	// starts a goroutine.
	result, err := w.statements[text].Exec(args...)
	if err != nil {
		w.err = err
		return 0
	}
	changed, w.err = result.RowsAffected()
	return changed
}

func (w *writer) header(header rental.Header) {
	types, _ := json.Marshal(header.Types)
	w.row(`REPLACE INTO header SELECT 1, ?, ? FROM pragma_user_version WHERE user_version <= ?`, header.Unicorns, string(types), header.Format)
}

func (w *writer) handOver(unicorn rental.Unicorn, to *rental.Booking) {
	var bookingID *string
	if to != nil {
		bookingID = &to.ID
	}
	w.row(`UPDATE unicorns SET booking_id = ?, version = version + 1 WHERE key = ? AND version = ?`,
		bookingID, rental.Key(unicorn.ID), unicorn.Version)
}

const entryColumns = `type_key, id, name, type, description, hourly_cents, image, retired`

func entryValues(e rental.Entry) []any {
	return []any{rental.Key(e.Type), e.ID, e.Name, e.Type, e.Description, int64(e.HourlyRate), e.Image, e.Retired}
}

func (w *writer) add(entry rental.Entry) {
	key := rental.Key(entry.ID)
	w.changeName(rental.NameChange{Key: key, Owner: &entry})
	w.row(`INSERT INTO unicorns (`+entryColumns+`, key, version) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1)`,
		append(entryValues(entry), key)...)
}

func (w *writer) revise(old, entry rental.Entry) {
	w.row(`UPDATE unicorns SET (`+entryColumns+`) = (?, ?, ?, ?, ?, ?, ?, ?), version = version + 1
		WHERE (`+entryColumns+`) = (?, ?, ?, ?, ?, ?, ?, ?) AND key = ?`,
		slices.Concat(entryValues(entry), entryValues(old), []any{rental.Key(old.ID)})...)
}

// changeName never changes the row of an id, in which the two keys are the same.
func (w *writer) changeName(name rental.NameChange) {
	switch {
	case name.Owner == nil:
		w.row(`DELETE FROM names WHERE key = ? AND key != unicorn_key`, name.Key)
	case name.InUse:
		w.row(`UPDATE names SET unicorn_key = ? WHERE key = ? AND key != unicorn_key`, rental.Key(name.Owner.ID), name.Key)
	default:
		w.row(`INSERT INTO names VALUES (?, ?) ON CONFLICT DO NOTHING`, name.Key, rental.Key(name.Owner.ID))
	}
}

func (w *writer) outcome(o rental.Outcome) {
	var refusal rental.Refusal
	if o.Refusal != nil {
		refusal = *o.Refusal
	}
	w.row(`INSERT INTO outcomes VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`, o.Customer, o.ID, o.BookingID, refusal.Reason, refusal.Message)
	w.row(`INSERT INTO outcome_expiry VALUES (?, ?, ?)`, o.ExpiresAt, o.Customer, o.ID)
}

// deleteExpiredOutcomes leaves some for later if there are very many, as a customer is waiting.
func (w *writer) deleteExpiredOutcomes(now time.Time) {
	w.exec(`DELETE FROM outcome_expiry WHERE (expires_at, customer, operation_id) IN
		(SELECT expires_at, customer, operation_id FROM outcome_expiry WHERE expires_at < ? LIMIT 5000)`, now.Unix())
}
