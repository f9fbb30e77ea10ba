-- go run ./cmd/minisql -w testdata/warehouse -f testdata/demo.sql

-- Four stripes, and each one's minimum and maximum leave room for 'Monkey'.
CREATE INDEX IF NOT EXISTS animals_by_name ON hive.database.animals (name);

-- Without the index, all four are read.
SET SESSION heuristicindex_filter_enabled = false;
EXPLAIN SELECT * FROM hive.database.animals WHERE name = 'Monkey';

-- With it, one is.
SET SESSION heuristicindex_filter_enabled = true;
EXPLAIN SELECT * FROM hive.database.animals WHERE name = 'Monkey';
SELECT * FROM hive.database.animals WHERE name = 'Monkey';

-- Five partitions of three stripes each: the index finds the one stripe with this phone number.
CREATE INDEX IF NOT EXISTS users_by_phone ON hive.hindex.users (phone);
EXPLAIN SELECT * FROM hive.hindex.users WHERE phone = 123456789;
SELECT * FROM hive.hindex.users WHERE phone = 123456789;

-- A needle inside a log line: one stripe of four.
CREATE INDEX IF NOT EXISTS logs_by_text USING ngram ON hive.database.logs (message);
SELECT * FROM hive.database.logs WHERE message LIKE '%da4fb5c6e93e74d3df85%';

-- Where in the whole lake is this phone number? FIND searches every column, with or without an index.
FIND '123456789';

-- One statement indexes all columns of all tables, and FIND then reads only where the value is.
CREATE INDEXES USING token;
FIND 'monkey';
