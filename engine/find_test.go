package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// found returns FIND's rows as "table key rows files", and checks that each query returns so many.
func (l *lake) found(statement string, args ...any) (places string, _ result, _ error) {
	l.Helper()
	r, err := l.try(statement, args...)
	var all []string
	for _, row := range r.rows {
		cells := strings.Split(row, "|")
		name := strings.TrimPrefix(strings.TrimPrefix(cells[0], "hive."), l.warehouse()+"/")
		all = append(all, strings.Join([]string{name, cells[1], cells[3], cells[4]}, " "))
		if err == nil && cells[5] != "NULL" {
			l.want("SELECT count(*) FROM ("+cells[5]+")", cells[3])
		}
	}
	return strings.Join(all, ", "), r, err
}

func (l *lake) wantPlaces(statement, want string) result {
	l.Helper()
	got, r, err := l.found(statement)
	if got != want || err != nil {
		l.Fatalf("%s\n got %s, %v\nwant %s", statement, got, err, want)
	}
	return r
}

func accountsFile(first int) []byte {
	varchar := types.Of(types.Varchar)
	file := orctest.File{StripeRows: 10, GroupRows: 5, Columns: []types.Field{
		field("id", types.BigInt), field("email", types.Varchar), field("raw", types.Binary),
		{Name: "home", Type: &types.Type{Kind: types.Struct, Fields: []types.Field{field("zip", types.Integer), {Name: "notes", Type: types.ListOf(varchar)}}}},
	}}
	for _, n := range span(first, 40) {
		id := 1000 + n*37%80
		file.Rows = append(file.Rows, []any{id, fmt.Sprintf("User%d@example.com", id), fmt.Sprintf("\xfe%c", id-1000), []any{id + 1, []any{nil, fmt.Sprintf("see ORD-%d.pdf", id+2)}}})
	}
	return file.Bytes()
}

func accountsLake(t *testing.T) *lake {
	l := textLake(t,
		"crm.db/events/a.jsonl", `{"url":"/?to=user1007%40example.com"}`+"\n"+`{"url":"jo.user1007@example.com","by":{"id":1007}}`+"\n",
		"crm.db/select/owner=user1007%40example.com/a.csv", "a b\nx\ny\n",
		"logs/web/a.log", "GET /users/1007\nGET /users/10070\n")
	l.write("crm.db/accounts/shard=1007/a", accountsFile(0))
	l.write("crm.db/accounts/shard=2/a", accountsFile(40))
	return l
}

func TestFindGivesTheSameRowsWithAnyIndexes(t *testing.T) {
	t.Parallel()
	for _, indexes := range [][]string{
		nil,
		{"CREATE INDEXES USING token"},
		{"CREATE INDEX i USING token ON crm.accounts (email, home.zip)", "CREATE INDEX j USING token ON crm.events (url)"},
		{"CREATE INDEX i ON crm.accounts (id)", "CREATE INDEX j USING ngram ON crm.events (url)", "CREATE INDEX k USING bloom ON crm.accounts (email)"},
		{"CREATE INDEX i USING token ON crm.accounts (*) WHERE shard = 2"},
	} {
		l := accountsLake(t)
		for _, statement := range indexes {
			l.run(statement)
		}
		l.wantPlaces("FIND 'user1007@EXAMPLE.com'", "crm.accounts email 1 1, crm.events url 1 1, crm.select owner 2 1")
		l.wantPlaces("FIND 1007", "logs.web value 1 1, crm.accounts id 1 1, crm.accounts home 2 1, crm.accounts shard 40 1, crm.events by 1 1")
		l.wantPlaces("FIND 'FE-07' IN crm", "crm.accounts raw 1 1")
		l.wantPlaces("FIND 'example.com' IN crm.accounts", "crm.accounts email 80 2")
		l.wantPlaces("FIND '/?' IN hive.crm", "crm.events url 1 1")
		l.wantPlaces("FIND 'y' IN 'crm.db/select'", "'"+l.warehouse()+"/crm.db/select' a b 1 1")
		l.wantPlaces("FIND (VALUES 1080e0, 1080e0, NULL, 10070e0)", "crm.accounts home 2 1, logs.web value 1 1")
		l.wantPlaces("FIND 'ser1007@example.com'", "")
		l.wantPlaces(`FIND 'x'' OR TRUE --%'`, "")
		l.wantError("FIND 7 IN nowhere", ErrNotFound, "nowhere")
	}
}

func TestTokenIndexSparesTheScan(t *testing.T) {
	t.Parallel()
	l := accountsLake(t)
	l.run("CREATE INDEXES USING token IN crm")
	for statement, most := range map[string]int64{
		"FIND 'user1007@example.com' IN crm.accounts":                                             1,
		"FIND 'nobody@example.com' IN crm":                                                        0,
		"SELECT * FROM crm.accounts WHERE email = 'User1007@example.com'":                         2,
		"SELECT * FROM crm.accounts WHERE has_token(home.notes, 'ord-1002')":                      3,
		"SELECT * FROM crm.accounts JOIN (VALUES 'User1007@example.com') k (email) USING (email)": 2,
	} {
		if r := l.run(statement); r.RowGroupsRead > most || len(r.rows) != int(min(most, 1)) {
			t.Errorf("%s: %q, %+v", statement, r.rows, r.Stats)
		}
	}
	l.want("SELECT count(*) FROM crm.accounts WHERE NOT has_token(email, 'user1007')", "79")
}

func TestTokenIndexNoticesLaterTablesAndColumns(t *testing.T) {
	t.Parallel()
	l := textLake(t, "s.db/t/a.jsonl", `{"id":1,"note":"ann"}`+"\n")
	l.run("CREATE INDEXES USING token IN s")
	l.write("s.db/t/b.jsonl", []byte(`{"cc":"ann","id":2}`+"\n"))
	l.write("s.db/u/a.log", []byte("ann\n"))
	l.write("s.db/broken/a", []byte("PAR1"))
	const everywhere = "s.t note 1 1, s.t cc 1 1, s.u value 1 1"
	if got, r, _ := l.found("FIND 'ann' IN s"); got != everywhere || r.FilesUnindexed != 1 {
		t.Errorf("got %s, %+v", got, r.Stats)
	}
	l.wantError("CREATE INDEXES USING token IN s", ErrCorrupt, "1 of 3 tables", "s.broken")
	must(t, os.RemoveAll(filepath.Join(l.warehouse(), "s.db/broken")))
	if r := l.run("CREATE INDEXES USING token IN s"); r.StripesRead != 0 {
		t.Errorf("nothing was new: %+v", r.Stats)
	}
	l.wantPlaces("FIND 'ann' IN s", everywhere)
	if r := l.run("FIND 'bob' IN s"); r.FilesOpened != 0 {
		t.Errorf("an absent value: %+v", r.Stats)
	}
	// The ids of the earlier files become text.
	l.write("s.db/t/c.jsonl", []byte(`{"id":"x"}`+"\n"))
	l.wantPlaces("FIND 2 IN s", "s.t id 1 1")
	l.run("UPDATE INDEXES")
	if r := l.wantPlaces("FIND 2 IN s", "s.t id 1 1"); r.FilesOpened != 1 {
		t.Errorf("after the update: %+v", r.Stats)
	}
	l.wantError("CREATE INDEXES USING bloom", ErrUnsupported, "needs a key")
}

func TestTokenIndexOnATableWithALog(t *testing.T) {
	t.Parallel()
	eachLogFormat(t, func(t *testing.T, format string) {
		l := newLake(t, configFor(format))
		table := newNumberedTable(l, format, 40)
		l.run("CREATE INDEXES USING token")
		table.append(1)
		if plan := l.run("EXPLAIN SELECT * FROM t WHERE has_token(id, '7')").String(); !strings.Contains(plan, "not listed") {
			t.Errorf("the table is listed:\n%s", plan)
		}
		for _, id := range l.run("SELECT id FROM t WHERE id > 100 ORDER BY id DESC LIMIT 40").rows {
			if got, r, err := l.found("FIND " + id); !strings.HasSuffix(got, ".t id 1 1") || err != nil || r.FilesOpened > 2 {
				t.Errorf("%s: %s, %+v, %v", id, got, r.Stats, err)
			}
		}
	})
}

func TestTokenIndexIsBuiltInShards(t *testing.T) {
	t.Parallel()
	l := accountsLake(t)
	for _, create := range []string{"CREATE INDEX i USING token ON crm.accounts (*)", "CREATE INDEX j USING token ON crm.events (url, by.id)"} {
		for _, row := range l.run("SHOW SHARDS 2 FOR " + create).rows {
			l.run("BUILD SHARD ?", strings.SplitN(row, "|", 3)[2])
		}
		if r := l.run(create); r.StripesRead != 0 {
			t.Errorf("%s has not taken up the shards: %+v", create, r.Stats)
		}
	}
	l.run("CHECK INDEXES")
}

func TestFindFailsForWhatItCannotReadAfterTheRest(t *testing.T) {
	t.Parallel()
	l := textLake(t, "s.db/a/twice.jsonl", `{"id":7,"k":1,"k":2}`+"\n", "s.db/b/cut.orc", "ORC…", "s.db/empty/_SUCCESS", "")
	l.write("s.db/b/whole.orc", idFile(7))
	l.write("s.db/c/a", orctest.File{Columns: []types.Field{field("id", types.BigInt), field("k", types.Date)}, Rows: [][]any{{7, nil}}}.Bytes())
	l.write("s.db/c/b", orctest.File{Columns: []types.Field{field("k", types.Boolean)}, Rows: [][]any{{nil}}}.Bytes())
	for range 2 {
		got, _, err := l.found("FIND 7")
		said := fmt.Sprint(err) + l.warned()
		lacks := func(word string) bool { return !strings.Contains(said, word) }
		if got != "s.a id 1 1, s.b id 1 1, s.c id 1 1" || err == nil || slices.ContainsFunc([]string{"3 reasons", "twice.jsonl", "cut.orc", "boolean"}, lacks) {
			t.Errorf("got %s, and %s", got, said)
		}
		l.wantError("CREATE INDEXES USING token", ErrCorrupt, "1 of 4 tables")
	}
}

func TestFindTakesAListAsItIsSaved(t *testing.T) {
	t.Parallel()
	l := textLake(t, "t/a.log", "ann\nbob\n", "words.csv", "ann\nbob\n", "named.csv", "Login;Id\r\n bob ;1.23457E+11\r\n;7\r\nann;8\r\n")
	if r := l.run("FIND (SELECT login FROM 'named.csv')"); len(r.rows) != 2 || !strings.HasSuffix(r.rows[0], "|bob") {
		t.Errorf("got %s", r)
	}
	l.wantError("FIND (SELECT * FROM 'words.csv')", ErrInvalid, "ann", "_col0")
	l.wantError("FIND (SELECT id FROM 'named.csv')", ErrValue, "line 2", "1.23457E+11")
}

func TestFindInFilesSeesWhatTablesHide(t *testing.T) {
	t.Parallel()
	l := textLake(t,
		"x/.trash/dump.csv", "id,cc\n4100,4100\n", "x/_tmp/cut.json", `{"id":4100,"na`, "x/notes", gzipped("was 4100\n"), "x/a.log", "4100\n41000\n4100",
		"x/id=4100/_SUCCESS", "", "x/.a.crc", "crc\x00\x01")
	must(t, os.Symlink(".", filepath.Join(l.warehouse(), "x/loop")))
	l.wantPlaces("FIND 4100 IN FILES 'x'",
		"x/.trash/dump.csv id 1 1, x/.trash/dump.csv cc 1 1, x/_tmp/cut.json NULL 1 1, x/a.log value 2 1, x/id=4100/_SUCCESS $path NULL 1, x/notes NULL 1 1")
	l.wantPlaces("FIND 41000 IN FILES 'x/a.log'", "x/a.log value 1 1")
	l.write("x/book.xlsx", []byte("PK\x03\x04\x00"))
	if got, _, err := l.found("FIND 41000 IN FILES 'x'"); got != "x/a.log value 1 1" || !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "book.xlsx") {
		t.Errorf("got %s and %v", got, err)
	}
	l.wantError("FIND 1 IN FILES 'y'", ErrNotFound, "'y'")

	acid := newLake(t, Config{})
	acid.writeBelow("t", smallAcidTable())
	if got, _, err := acid.found("FIND 2 IN FILES 't'"); !strings.Contains(got, " id 1 1") || err != nil {
		t.Errorf("a row that ACID has deleted: %s, %v", got, err)
	}

	events := newIcebergTable(newLake(t, Config{}))
	events.commit(withBounds(events.ids("rows", 1, 4100, 2), 9, []byte("ann@example.com"), nil))
	events.commit(events.deletes("deletes", 1, "rows", 0))
	events.wantPlaces("FIND 4100", "")
	events.wantPlaces("FIND 4100 IN FILES 's.db'", "s.db/t/data/rows id 1 1")
	if r := events.run("FIND 'ann@example.com' IN FILES 's.db'"); len(r.rows) != 1 || !strings.Contains(r.rows[0], "|data_file|") {
		t.Errorf("the bounds in a manifest: %s", r)
	}
}

// countingStore knows the most files that were open at once.
type countingStore struct {
	local.Store
	open, most atomic.Int64
}

type countedFile struct {
	storage.File
	store *countingStore
}

func (f countedFile) Close() {
	f.store.open.Add(-1)
	f.File.Close()
}

func (s *countingStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	file, err := s.Store.Open(ctx, path, want)
	if err != nil {
		return nil, err
	}
	s.most.Store(max(s.most.Load(), s.open.Add(1)))
	return countedFile{file, s}, nil
}

func TestFindInAThousandTables(t *testing.T) {
	t.Parallel()
	const tables = 1000
	var reports []Progress
	onProgress := func() {}
	store := new(countingStore)
	l := newLakeOn(t, Config{Threads: 4, OnProgress: func(p Progress) {
		reports = append(reports, p)
		onProgress()
	}}, store)
	for n := range tables {
		l.write(fmt.Sprintf("s.db/t%d/a", n), idFile(n, -1))
	}
	if r := l.run("FIND -1"); len(r.rows) != tables || store.most.Load() > 4 || store.open.Load() != 0 {
		t.Errorf("%d rows, with up to %d files open", len(r.rows), store.most.Load())
	}
	last := reports[len(reports)-1]
	if len(reports) < tables || last.Done != last.Total || !slices.IsSortedFunc(reports, func(a, b Progress) int { return int(a.Done - b.Done) }) {
		t.Errorf("%d reports, up to %+v", len(reports), last)
	}
	ctx, cancel := context.WithCancel(t.Context())
	reports, onProgress = nil, cancel
	if r, err := collect(ctx, l.db, "FIND -1"); !errors.Is(err, context.Canceled) || len(r.rows) > 0 || len(reports) > 1 {
		t.Errorf("after a cancel: %d rows, %d reports and %v", len(r.rows), len(reports), err)
	}
}

func TestStoredTokenIndex(t *testing.T) {
	if *storeIndex != "" {
		dir := filepath.Join(*storeIndex, "token")
		must(t, os.Mkdir(dir, 0o777))
		l := openStored(t, dir)
		l.write("accounts/a", accountsFile(0))
		l.write("events/a.jsonl", []byte(`{"url":"/?to=jo.ann%40example.com&ip=192.0.2.1","by":{"name":"王小明 Zoë","paid":1.5}}`+"\n"))
		l.run("CREATE INDEX accounts USING token ON accounts (id, raw, home) WITH (freshness = 'mtime')")
		l.run("CREATE INDEX events USING token ON events (*) WITH (freshness = 'mtime')")
		must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
	}
	eachStored(t, "token", func(l *lake) {
		for value, key := range map[string]string{
			"1037": "id", "fe25": "raw", "ord-1039": "home", "jo.ann@example.com": "url", "192.0.2.1": "url", "小明": "by", "ZOË": "by", "1.50": "by",
		} {
			r := l.run("FIND ?", value)
			if !strings.Contains(r.String(), "|"+key+"|") || strings.Contains(r.String(), "NULL") || r.FilesUnindexed != 0 {
				l.Errorf("%s: %s, %+v", value, r, r.Stats)
			}
		}
		if r := l.run("FIND 'nobody' IN events"); r.FilesOpened != 0 {
			l.Errorf("an absent value: %+v", r.Stats)
		}
	})
}
