package engine

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/table"
)

// authored is an event with the write that made it.
type authored struct {
	acidEvent
	author int
}

func authoredFile(events ...authored) []byte {
	const authorColumn = 4
	var plain []acidEvent
	for _, e := range events {
		plain = append(plain, e.acidEvent)
	}
	f := eventsAsORC(true, plain)
	for i, e := range events {
		f.Rows[i][authorColumn] = e.author
	}
	return f.Bytes()
}

// rowsOfWrites has one row of each write, whose id is that write.
func rowsOfWrites(writes ...int) []byte {
	var events []acidEvent
	for _, write := range writes {
		events = append(events, acidEvent{write: write, id: write})
	}
	return eventFile(true, events...)
}

// validIDs takes a letter for each number from 1 on: committed, open or aborted.
func validIDs(states string) table.ValidIDs {
	ids := table.ValidIDs{HighWatermark: int64(len(states))}
	for i, state := range states {
		switch state {
		case 'o':
			ids.Open = append(ids.Open, int64(i+1))
		case 'a':
			ids.Aborted = append(ids.Aborted, int64(i+1))
		}
	}
	return ids
}

func (l metastoreLake) addTransactional(name, location string, keys ...string) {
	record := l.record(name, "", keys...)
	record.Location, record.Parameters = location, map[string]string{"transactional": "true"}
	l.AddTable(record)
}

func (l metastoreLake) setWrites(writes, transactions string) {
	l.SetValidWrites("crm", "t", table.ValidWrites{Writes: validIDs(writes), Transactions: validIDs(transactions)})
}

func newTransactionalLake(t *testing.T, files map[string][]byte, writes, transactions string) metastoreLake {
	l := newMetastoreLake(t)
	l.writeBelow("t", files)
	l.addTransactional("t", l.path("t"))
	l.setWrites(writes, transactions)
	return l
}

func acidMarker(dataFormat string) []byte {
	return []byte(`{"thisFileVersion":"0","dataFormat":"` + dataFormat + `"}`)
}

func TestAcidValidWritesChooseTheRows(t *testing.T) {
	type files = map[string][]byte
	const thirdDelta = "delta_0000003_0000003_0000/bucket_00000"
	one, two, three, half := rowsOfWrites(1), rowsOfWrites(2), rowsOfWrites(3), rowsOfWrites(9)[:40]
	deleting := func(write, author int) authored {
		return authored{acidEvent{operation: acidDelete, write: write}, author}
	}
	for name, c := range map[string]struct {
		files                      files
		writes, transactions, want string
	}{
		"open, aborted and later inserts": {files{firstDelta: half, secondDelta: two, thirdDelta: half, "delta_0000004_0000004/f": half}, "oca", "", "2"},
		"nothing committed":               {files{firstDelta: one}, "o", "", ""},
		"an open delete":                  {smallAcidTable(), "cco", "", "1 2 3 4 5"},
		"a committed delete":              {smallAcidTable(), "ccc", "", "1 3 4 5"},
		"half-written folders": {files{
			firstDelta: one, secondDelta: two, secondDelta + "_1": two, thirdDeletes: nil,
			"delta_0000004_0000009/bucket_00000": half, "delta_0000004_0000009/bucket_00000_flush_length": make([]byte, 8),
		}, "caoooo", "", "1"},
		"originals before any write": {files{"000000_0": idFile(7), "below/000001_0": idFile(8), firstDelta: one}, "", "", "7 8"},
		"a base of originals":        {files{"000000_0": half, "base_-9223372036854775808/bucket_00000": inserts(0, 7), firstDelta: one}, "o", "", "7"},

		"an open overwrite":                {files{firstDelta: one, "base_0000002/bucket_00000": half}, "co", "", "1"},
		"an aborted overwrite":             {files{firstDelta: one, "base_0000002/bucket_00000": half, thirdDelta: three}, "cac", "", "1 3"},
		"an overwrite after an open write": {files{firstDelta: one, "base_0000003/bucket_00000": three}, "coc", "", "3"},
		"an overwrite beyond a short list": {files{"base_0000003/bucket_00000": half}, "co", "", ""},
		"a truncation after an open write": {files{firstDelta: one, "base_0000003/_metadata_acid": acidMarker("truncated")}, "coc", "", ""},
		"an aborted truncation":            {files{firstDelta: one, "base_0000002/_metadata_acid": acidMarker("truncated")}, "ca", "", "1"},

		"a base that ends with an aborted write": {files{"base_0000002/bucket_00000": one, "base_0000002/_metadata_acid": acidMarker("compacted")}, "ca", "", "1"},
		"a base with an open write": {files{
			firstDelta: one, thirdDelta: three, "base_0000003/bucket_00000": rowsOfWrites(1, 2, 3), "base_0000003/_metadata_acid": acidMarker("compacted"),
		}, "coc", "", "1 3"},
		"a committed compaction":        {files{firstDelta: half, "base_0000002_v0000002/bucket_00000": one, thirdDelta: three}, "cac", "oc", "1 3"},
		"a compaction that left no row": {files{firstDelta: half, "base_0000002_v0000001/_tmp/f": nil}, "cc", "c", ""},
		"unfinished compactions": {files{
			firstDelta: one, secondDelta: two, "base_0000002_v0000001/bucket_00000": nil, "base_0000002_v0000002/bucket_00000": half,
			"delta_0000001_0000002_v0000003/bucket_00000": half,
		}, "cc", "ao", "1 2"},
		"an open compaction of a partition with gaps": {files{secondDelta: two, "base_0000002_v0000001/bucket_00000": half}, "cc", "o", "2"},
		"the try that was committed":                  {files{"base_0000001_v0000001/bucket_00000": one, "base_0000001_v0000002/bucket_00000": half}, "c", "ca", "1"},

		"a streamed batch": {files{"delta_0000001_0000007/bucket_00000": rowsOfWrites(1, 2, 3, 4, 5, 6, 7), "delta_0000001_0000007/_orc_acid_version": nil}, "aaaoco", "", "5"},
		"deletes that are partly committed": {files{
			"delta_0000001_0000006/bucket_00000":        rowsOfWrites(1, 2, 3),
			"delete_delta_0000001_0000006/bucket_00000": authoredFile(deleting(1, 4), deleting(2, 5), deleting(3, 6)),
		}, "cccoc", "", "1 3"},
		"insert-only, compacted after an abort": {files{"delta_0000001_0000003_v0000001/000000_0": idFile(2, 3), "delta_0000004_0000004/000000_0": half}, "acco", "c", "2 3"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newTransactionalLake(t, c.files, c.writes, c.transactions)
			want := strings.Fields(c.want)
			l.want("SELECT id FROM crm.t ORDER BY id", want...)
			l.want("SELECT count(*) FROM crm.t", strconv.Itoa(len(want)))
			l.want("SELECT count(*) FROM (SELECT id FROM crm.t LIMIT 1)", strconv.Itoa(min(1, len(want))))
			l.run("SET SESSION trust_folders = true")
			l.want("SELECT id FROM crm.t ORDER BY id", want...)
		})
	}
}

func TestAcidValidWritesRefusals(t *testing.T) {
	type files = map[string][]byte
	one, both := rowsOfWrites(1), rowsOfWrites(1, 2)
	for name, c := range map[string]struct {
		files                files
		writes, transactions string
		kind                 error
		word                 string
	}{
		"only a base with an open write":   {files{"base_0000002/bucket_00000": both, "base_0000002/_metadata_acid": acidMarker("compacted")}, "co", "", ErrChanged, "base_0000002"},
		"only a later overwrite":           {files{"base_0000002/bucket_00000": both}, "c", "", ErrChanged, "may have been removed"},
		"only an open compaction":          {files{"base_0000002_v0000001/bucket_00000": both}, "cc", "o", ErrChanged, "may have been removed"},
		"a later compaction, half cleaned": {files{firstDelta: one, "delta_0000001_0000002_v0000002/bucket_00000": both}, "cc", "c", ErrChanged, "may have been removed"},
		"a damaged marker":                 {files{"base_0000002/bucket_00000": one, "base_0000002/_metadata_acid": []byte("{")}, "ca", "", ErrCorrupt, "_metadata_acid"},
		"bare rows, partly committed":      {files{"delta_0000001_0000002/000000_0": idFile(1, 2)}, "ca", "", ErrUnsupported, "which write"},
		"a batch that is still streamed":   {files{"delta_0000001_0000002/bucket_00000": one, "delta_0000001_0000002/bucket_00000_flush_length": make([]byte, 8)}, "co", "", ErrUnsupported, "streamed"},
	} {
		t.Run(name, func(t *testing.T) {
			newTransactionalLake(t, c.files, c.writes, c.transactions).wantError("SELECT count(*) FROM crm.t", c.kind, c.word)
		})
	}
}

func TestAcidFoldersWithoutValidWrites(t *testing.T) {
	l := newMetastoreLake(t)
	l.writeBelow("t", smallAcidTable())
	l.AddTable(l.record("t", "t"))
	l.wantError("SELECT * FROM crm.t", ErrUnsupported, "does not have hive.crm.t as transactional", "--trust-folders")
	l.wantError("SELECT * FROM '"+l.path("t")+"'", ErrUnsupported, "pass --catalog thrift://", "--trust-folders")
	l.run("SET SESSION trust_folders = true")
	l.want("SELECT count(*) FROM crm.t", "4")
}

func TestAcidCommitChangesNoFileAndNoIndex(t *testing.T) {
	l := newTransactionalLake(t, map[string][]byte{"delta_0000001_0000006/bucket_00000": rowsOfWrites(1, 2, 3, 4, 5, 6)}, "cccoo", "")
	l.run("CREATE INDEX i USING bloom ON crm.t (id)")
	l.want("SELECT id FROM crm.t WHERE id = 5")
	if plan := strings.Join(l.run("EXPLAIN SELECT id FROM crm.t").rows, "\n"); !strings.Contains(plan, "delta_0000001_0000006 (its committed writes)") {
		t.Errorf("got %s", plan)
	}
	l.setWrites("cccaco", "")
	l.wantPruned("SELECT id FROM crm.t WHERE id = 5", "5")
	l.want("SELECT min(id), max(id), count(*) FROM crm.t WHERE id > 2", "3|5|2")
	l.want("SELECT max(id) FROM crm.t", "5")
}

// The cleaner removes the delete delta first, so that nothing in the listing looks amiss.
func TestAcidCompactionCommittedAfterTheValidWrites(t *testing.T) {
	l := newMetastoreLake(t)
	l.addTransactional("t", l.path("t"), "k int")
	for k := range 20 {
		l.AddPartition("crm", "t", "", strconv.Itoa(k))
		l.writeBelow("t/k="+strconv.Itoa(k), smallAcidTable())
		l.write("t/k="+strconv.Itoa(k)+"/base_0000004_v0000001/bucket_00000", inserts(1, 1, 3, 4, 5))
	}
	wantAsked := func(times int) {
		t.Helper()
		l.TakeCalls()
		l.want("SELECT count(*) FROM crm.t", "80")
		if calls := l.TakeCalls(); calls["get_valid_write_ids"] != times {
			t.Errorf("got %v", calls)
		}
	}
	l.setWrites("cccc", "o")
	wantAsked(2)
	l.BeforeCall(func(method string) {
		if strings.Contains(method, "partition") {
			l.setWrites("cccc", "c")
			if err := os.RemoveAll(l.path("t/k=7/" + thirdDeletes + "/..")); err != nil {
				t.Error(err)
			}
		}
	})
	wantAsked(3)
	wantAsked(1)
}
