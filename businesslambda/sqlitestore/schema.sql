-- Format 1. Money is in cents, and times are in Unix seconds. See also additions.sql.

CREATE TABLE header (
    one      INTEGER PRIMARY KEY CHECK (one = 1),
    unicorns INTEGER NOT NULL,
    types    TEXT NOT NULL -- a JSON array
) STRICT;

CREATE TABLE unicorns (
    key          TEXT PRIMARY KEY,
    type_key     TEXT NOT NULL,
    id           TEXT NOT NULL,
    name         TEXT NOT NULL,
    type         TEXT NOT NULL,
    description  TEXT NOT NULL,
    hourly_cents INTEGER NOT NULL,
    image        TEXT NOT NULL,
    retired      INTEGER NOT NULL,
    booking_id   TEXT,
    version      INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Ids and names share this one namespace.
CREATE TABLE names (
    key         TEXT PRIMARY KEY,
    unicorn_key TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE bookings (
    customer     TEXT NOT NULL,
    number       INTEGER NOT NULL,
    id           TEXT NOT NULL UNIQUE,
    unicorn_id   TEXT NOT NULL,
    unicorn_name TEXT NOT NULL,
    unicorn_type TEXT NOT NULL,
    image        TEXT NOT NULL,
    hourly_cents INTEGER NOT NULL,
    status       TEXT NOT NULL,
    booked_at    INTEGER NOT NULL,
    ended_at     INTEGER,
    minutes      INTEGER NOT NULL,
    total_cents  INTEGER NOT NULL,
    PRIMARY KEY (customer, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE outcomes (
    customer        TEXT NOT NULL,
    operation_id    TEXT NOT NULL,
    booking_id      TEXT NOT NULL,
    refusal_reason  TEXT NOT NULL,
    refusal_message TEXT NOT NULL,
    PRIMARY KEY (customer, operation_id)
) STRICT, WITHOUT ROWID;
