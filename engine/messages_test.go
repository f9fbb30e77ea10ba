package engine

import "testing"

func TestOtherDialectsAreNamedWhenBound(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/0", idFile(1, 2))
	l.wantError("SELECT id FROM t ORDER BY all", ErrUnsupported, "ORDER BY ALL is not supported")
	l.wantError(`SELECT id FROM t GROUP BY "all"`, ErrNotFound, `unknown column "all"`)
	l.want("SELECT count(*) FROM (SELECT id % 1 AS all FROM t) GROUP BY all", "2")
	l.wantError("SELECT id + 1 AS n FROM t WHERE n > 1", ErrNotFound, `"n"`, "select list is not supported", "repeat")
	l.wantError("SELECT abs(idd) AS idd FROM t", ErrNotFound, `did you mean "id"`)
}

func TestWrongSchemaIsNamed(t *testing.T) {
	l := newLake(t, Config{})
	l.write("sales.db/orders/0", idFile(1))
	l.write("ns/people/metadata/v1.metadata.json", []byte("{}"))
	l.write("ns/towns/0", idFile(2))
	l.run("CREATE TABLE billing.bills (id bigint) WITH (external_location = 'sales.db/orders')")
	for name, message := range map[string]string{
		"slaes.orders":             `unknown schema "slaes" in ` + l.warehouse() + `; did you mean "sales"?`,
		"biling.bills":             `unknown schema "biling" in ` + l.warehouse() + `; did you mean "billing"?`,
		"informaton_schema.tables": `did you mean "information_schema"?`,
		"n.towns":                  `did you mean "ns.towns"?`,
		"towns":                    `did you mean "ns.towns"?`,
		"ns.orders":                `unknown table "orders" in ns; did you mean "sales.orders"?`,
		"sales":                    `"sales" is a schema, not a table`,
		"ns":                       `"ns" is a schema, not a table`,
		"nss":                      `a table of the schema "ns"`,
		"orders.parquet":           "single quotes",
		`"sales.db/orders"`:        "single quotes",
	} {
		l.wantError("SELECT * FROM "+name, ErrNotFound, message)
	}
	l.want("SELECT count(*) FROM information_schema.columns WHERE table_schema = 'default'", "0")
}
