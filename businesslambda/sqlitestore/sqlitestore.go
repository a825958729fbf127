// Package sqlitestore keeps rentals in a SQLite file, which several processes may share.
package sqlitestore

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"example.com/unicornrentals/businesslambda/rental"
)

// FileName is the database's name in the data folder.
const FileName = "rentals.db"

//go:embed schema.sql
var schema string

//go:embed additions.sql
var additions string

// A Store is a [rental.Store].
type Store struct {
	db *sql.DB
	// writing lets one commit of this process run at a time. Otherwise they would poll for
	// SQLite's lock.
	writing    chan struct{}
	statements sync.Map // SQL text to *sql.Stmt
}

// Open opens the database in dir, and creates both if need be.
func Open(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data folder: %w", err)
	}
	// With synchronous=FULL, a commit is on the disk before it returns.
	s, err := connect(ctx, dir, "_txlock=immediate&_pragma=synchronous(FULL)", (*Store).prepareFile)
	if code(err) == sqlite3.SQLITE_CANTOPEN || code(err) == sqlite3.SQLITE_READONLY {
		return nil, fmt.Errorf("cannot write to %s: check the permissions of the file and its folder", filepath.Join(dir, FileName))
	}
	return s, err
}

// OpenReadOnly opens an existing database. It needs no write lock and no space on the disk.
func OpenReadOnly(ctx context.Context, dir string) (*Store, error) {
	s, err := connect(ctx, dir, "mode=ro", (*Store).checkFormat)
	// Even a reader creates the files of SQLite's write-ahead log, which a full or read-only disk
	// does not allow. If there is nothing in that log, the database can be read without it:
	// https://sqlite.org/wal.html#read_only_databases
	if err != nil {
		if log, missing := os.Stat(filepath.Join(dir, FileName+"-wal")); missing != nil || log.Size() == 0 {
			return connect(ctx, dir, "mode=ro&immutable=1", (*Store).checkFormat)
		}
	}
	return s, err
}

// connect opens the file with the given options, and calls prepare.
func connect(ctx context.Context, dir, options string, prepare func(*Store, context.Context) error) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options + "&" + busyTimeout}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s := &Store{db: db, writing: make(chan struct{}, 1)}
	if _, err := whileLocked(ctx, func() (any, error) { return nil, prepare(s, ctx) }); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) checkFormat(ctx context.Context) error {
	var format int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
		return err
	}
	return rental.CheckFormat(format)
}

func (s *Store) prepareFile(ctx context.Context) error {
	err := s.transact(ctx, func(tx *sql.Tx) error {
		var format int
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
			return err
		}
		if err := rental.CheckFormat(format); err != nil {
			return err
		}
		// Write even to an existing file. If it is read-only, that should fail now and not at
		// the first booking.
		setUp := fmt.Sprintf("PRAGMA user_version = %d;", rental.Format)
		if format == 0 {
			setUp += schema
		}
		_, err := tx.ExecContext(ctx, setUp+additions)
		return err
	})
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// MaxEdits implements [rental.Store]. A commit locks out every other writer, so a large fleet
// file is written in batches.
func (s *Store) MaxEdits() int { return 2000 }

// code returns SQLite's primary result code for an error, or 0.
func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// prepared returns a statement from the cache. Parsing one costs more than running it.
func (s *Store) prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	if statement, ok := s.statements.Load(query); ok {
		return statement.(*sql.Stmt), nil
	}
	statement, err := whileLocked(ctx, func() (*sql.Stmt, error) { return s.db.PrepareContext(ctx, query) })
	if err == nil {
		s.statements.Store(query, statement)
	}
	return statement, err
}
