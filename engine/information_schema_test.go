package engine

import "testing"

func TestInformationSchema(t *testing.T) {
	l := newLake(t, Config{})
	l.write("A.db/Good/Day=2024-01-01/0", idFile(1))
	l.write("A.db/broken/0", []byte("no ORC"))
	l.write("b.db/good/0", idFile(1))
	l.write("schemas.txt", []byte("b\n"))
	l.want("SELECT * FROM information_schema.schemata", "hive|a", "hive|b", "hive|default", "hive|information_schema")
	r := l.want("SELECT * FROM hive.information_schema.tables WHERE tables.table_schema = 'a'", "hive|a|good|BASE TABLE", "hive|a|broken|BASE TABLE")
	if r.FilesOpened != 0 {
		t.Errorf("%d files were opened for the names of tables", r.FilesOpened)
	}
	l.want("SELECT * FROM information_schema.columns WHERE table_schema <> 'information_schema' AND table_name <> 'broken'",
		"hive|a|good|id|1|NULL|YES|bigint", "hive|a|good|day|2|NULL|YES|date", "hive|b|good|id|1|NULL|YES|bigint")
	l.wantError("SELECT * FROM information_schema.columns WHERE column_name = 'id'", ErrCorrupt,
		"the table A.broken", "broken/0", "WHERE table_name <> 'broken'")
	for _, rest := range []string{
		"information_schema.columns WHERE table_schema = 'b'",
		"information_schema.columns WHERE table_schema NOT IN ('a', 'information_schema')",
		"information_schema.columns WHERE table_name = 'good' AND upper(table_schema) = 'B'",
		"information_schema.columns WHERE NOT (table_schema = 'a' AND table_name IN ('broken', 'good')) AND column_name = 'id'",
		"information_schema.columns WHERE table_schema = (SELECT 'b')",
		"information_schema.columns WHERE table_schema IN (SELECT schema_name FROM information_schema.schemata WHERE schema_name = 'b')",
		"information_schema.columns WHERE table_schema IN (SELECT value FROM 'schemas.txt')",
		"information_schema.columns WHERE table_schema || '.' || table_name LIKE 'b.g%' AND column_name = 'id'",
		"information_schema.columns WHERE table_schema = 'b' AND column_name = 'id' OR table_name = 'none'",
		"(SELECT table_schema AS s, column_name FROM information_schema.columns) WHERE s IN ('b', 'c')",
		"information_schema.tables t JOIN information_schema.columns c USING (table_schema, table_name) WHERE t.table_schema = 'b'",
	} {
		if r := l.want("SELECT column_name FROM "+rest, "id"); r.FilesOpened > 1 || l.warned() != "" {
			t.Errorf("%s: %d files were opened", rest, r.FilesOpened)
		}
	}
	l.run("USE information_schema")
	l.want("SHOW TABLES", "columns", "schemata", "tables")
	l.want("SELECT column_name FROM columns WHERE table_name = 'schemata'", "catalog_name", "schema_name")
	l.wantError("SELECT * FROM views", ErrNotFound, "columns, schemata, tables")
}
