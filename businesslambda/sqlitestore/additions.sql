-- A file gets these whenever it is opened for writing. They make no new format: a program that
-- does not know them still reads and writes everything correctly.

-- The unicorns in the order of a list. It replaces an index that had no rates. Without the column
-- retired, SQLite would read each unicorn's row to find out.
CREATE INDEX IF NOT EXISTS listing_with_rates ON unicorns (type_key, key, hourly_cents, retired) WHERE NOT retired;
DROP INDEX IF EXISTS listing;

-- When each outcome may be deleted.
CREATE TABLE IF NOT EXISTS outcome_expiry (
    expires_at   INTEGER NOT NULL,
    customer     TEXT NOT NULL,
    operation_id TEXT NOT NULL,
    PRIMARY KEY (expires_at, customer, operation_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER IF NOT EXISTS delete_expired_outcome AFTER DELETE ON outcome_expiry BEGIN
    DELETE FROM outcomes WHERE customer = old.customer AND operation_id = old.operation_id;
END;
