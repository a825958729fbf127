package sqlitestore

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/businesslambda/storetest"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	store, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func exec(t testing.TB, store *Store, statement string, args ...any) {
	t.Helper()
	if _, err := store.db.Exec(statement, args...); err != nil {
		t.Fatal(err)
	}
}

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) rental.Store { return open(t, t.TempDir()) })
}

func TestFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	storetest.CheckFormat1(t, open(t, dir))
}

func TestLaterFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	service := rental.NewService(store, time.Now)
	if _, err := service.Seed(t.Context(), fleetfile.Starter()); err != nil {
		t.Fatal(err)
	}
	exec(t, store, "PRAGMA user_version = 2")
	for _, call := range storetest.Calls(t, service) {
		if err := call.Run(); err == nil || !strings.Contains(err.Error(), "format 2") {
			t.Errorf("%s while serving: %v", call.Name, err)
		}
	}
	_ = store.Close()

	before, _ := os.ReadFile(filepath.Join(dir, FileName))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("opening: %v", err)
	}
	if after, _ := os.ReadFile(filepath.Join(dir, FileName)); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestFolderNamesStayText(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my data #1 100% é&mode=memory")
	open(t, dir)
	if info, err := os.Stat(filepath.Join(dir, FileName)); err != nil || info.Size() == 0 {
		t.Errorf("no database in the folder: %v", err)
	}
}

func TestFirstStartsCanOverlap(t *testing.T) {
	for range 5 {
		dir := t.TempDir()
		var starts sync.WaitGroup
		for range 4 {
			starts.Go(func() {
				store, err := Open(t.Context(), dir)
				if err == nil {
					defer store.Close()
					_, err = rental.NewService(store, time.Now).Seed(t.Context(), fleetfile.Starter())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		starts.Wait()
		var journal string
		if err := open(t, dir).db.QueryRow("PRAGMA journal_mode").Scan(&journal); journal != "wal" {
			t.Errorf("journal %q, %v", journal, err)
		}
	}
}

// crowded returns a store with the starter six and more, and with past bookings,
// half of them the regular customer's.
func crowded(t testing.TB, unicorns, bookings int) *Store {
	store := open(t, t.TempDir())
	if _, err := rental.NewService(store, time.Now).Apply(t.Context(), rental.Updates(append(fleetfile.Starter(), storetest.Herd(unicorns-6)...)...)); err != nil {
		t.Fatal(err)
	}
	exec(t, store, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO bookings SELECT iif(i % 2, ?, 'customer' || i), iif(i % 2, i / 2 + 1, 1), 'bk-' || hex(randomblob(8)),
		'uc-001', 'Stardust', 'Classic', 'stardust.svg', 7500, 'returned', i, i + 60, 1, 125 FROM n`, bookings, storetest.Regular)
	exec(t, store, `INSERT INTO outcomes SELECT customer, hex(randomblob(13)), id, '', '' FROM bookings, (SELECT 1 UNION SELECT 2)`)
	exec(t, store, "PRAGMA wal_checkpoint(TRUNCATE)")
	return store
}

func TestSearchingALargeFleet(t *testing.T) {
	store := open(t, t.TempDir())
	if _, err := rental.NewService(store, time.Now).Seed(t.Context(), storetest.Haystack()); err != nil {
		t.Fatal(err)
	}
	storetest.CheckSearch(t, store, 3)
}

// Reading each unicorn's row instead gives the same results, many times more slowly.
func TestASearchWalksOnlyTheIndex(t *testing.T) {
	store := open(t, t.TempDir())
	scanStep := func(rows *sql.Rows, step *string) error { return rows.Scan(new(int), new(int), new(int), step) }
	for _, oneType := range []bool{false, true} {
		steps, err := query(t.Context(), store, scanStep, "EXPLAIN QUERY PLAN "+searchSQL(oneType), "", "", 1, 1, 1)
		plan := strings.Join(steps, "\n")
		if err != nil || !strings.HasPrefix(plan, "SEARCH l USING COVERING INDEX") || strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP") {
			t.Errorf("%v\n%s", err, plan)
		}
	}
}

func TestOutcomesExpire(t *testing.T) {
	store, now := open(t, t.TempDir()), time.Now()
	service := rental.NewService(store, func() time.Time { return now })
	beRefused := func(id string, sentAt time.Time) (rows int) {
		if _, err := service.Return(t.Context(), rental.Operation{Customer: "ann", ID: id, SentAt: sentAt}, ""); err == nil {
			t.Fatal("there was a rental to return")
		}
		if err := store.db.QueryRow("SELECT count(*) FROM outcomes").Scan(&rows); err != nil {
			t.Fatal(err)
		}
		return rows
	}
	for i := range 39 {
		beRefused(fmt.Sprint(i), now)
	}
	beRefused("undated", time.Time{})
	now = now.Add(rental.OutcomeLifetime - time.Minute)
	before := beRefused("before", now)
	now = now.Add(2 * time.Minute)
	if after := beRefused("after", now); before != 41 || after != 2 {
		t.Errorf("%d outcomes before the first 40 expire, and %d after", before, after)
	}
}

func TestAHeldLockStopsOnlyWriters(t *testing.T) {
	dir := t.TempDir()
	holder, other := open(t, dir), open(t, dir)
	if _, err := rental.NewService(holder, time.Now).Seed(t.Context(), fleetfile.Starter()); err != nil {
		t.Fatal(err)
	}
	tx, err := holder.db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()

	reader, err := OpenReadOnly(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if fleet, err := reader.Fleet(t.Context()); len(fleet) != 6 {
		t.Errorf("read %d unicorns: %v", len(fleet), err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := other.Commit(ctx, rental.Change{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a writer got %v", err)
	}
}

func TestPagingALargeFleet(t *testing.T) {
	storetest.CheckPaging(t, crowded(t, 10_000, 1), 10_000)
}

// BenchmarkScale times each call on a small store and a large one in turn, and
// reports how many times longer it takes on the large.
func BenchmarkScale(b *testing.B) {
	small := storetest.Calls(b, rental.NewService(crowded(b, 6, 2*rental.HistoryLimit), time.Now))
	large := storetest.Calls(b, rental.NewService(crowded(b, 10_000, 100_000), time.Now))
	var spent [2][4]time.Duration
	for b.Loop() {
		for size, calls := range [][]storetest.Call{small, large} {
			for i, call := range calls {
				start := time.Now()
				if err := call.Run(); err != nil {
					b.Fatal(err)
				}
				spent[size][i] += time.Since(start)
			}
		}
	}
	for i, call := range small {
		b.ReportMetric(float64(spent[0][i].Microseconds())/float64(b.N), call.Name+"-µs")
		b.ReportMetric(float64(spent[1][i])/float64(spent[0][i]), call.Name+"-ratio")
	}
}
