package engine

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/storage"
)

type visit struct {
	ID      int32    `parquet:"id"`
	Email   string   `parquet:"email,dict"`
	Devices []string `parquet:"devices,list"`
	Note    string   `parquet:"note"`
	Hour    int32    `parquet:"hour,time(millisecond)"`
}

// visitFile has the ids from first on, in no order, in two row groups of three of our row groups each.
func visitFile(t testing.TB, first int) []byte {
	const rows = 50_000
	var visits []visit
	for i := range rows {
		id := first + i*7919%rows
		visits = append(visits, visit{int32(id), fmt.Sprintf("User%d@example.com", id), []string{fmt.Sprint("d", id)}, fmt.Sprintf("a trace %d-%d-%d ended", id, id, id), 0})
	}
	var out bytes.Buffer
	must(t, parquet.Write(&out, visits, parquet.MaxRowsPerRowGroup(rows/2), parquet.PageBufferSize(16<<10)))
	return out.Bytes()
}

func TestEachKindOfIndexOnAMixedTable(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=1/a", visitFile(t, 100))
	l.write("t/p=2/b.parquet", idFile(1, 2, 3))
	for i, test := range []struct{ index, condition string }{
		{"bloom ON t (id)", "id = 34567"},
		{"bloom ON t (lower(email))", "lower(email) = 'user34567@example.com'"},
		{"bloom ON t (devices)", "contains(devices, 'd34567')"},
		{"ngram ON t (note)", "note LIKE '%34567-34567-34567%'"},
	} {
		query := "SELECT id, email, p FROM t WHERE " + test.condition
		scanned := l.want(query, "34567|User34567@example.com|1")
		l.run(fmt.Sprintf("CREATE INDEX i%d USING %s", i, test.index))
		if r := l.want(query, scanned.rows...); r.RowGroupsRead != 1 || scanned.RowGroupsRead < 6 {
			t.Errorf("%s: the lookup took %+v, and the scan %+v", test.index, r.Stats, scanned.Stats)
		}
	}
	l.want("SELECT k, t.p FROM (VALUES 2, 200) v (k) JOIN t ON t.id = k ORDER BY k", "2|2", "200|1")
	if found, err := l.try("FIND 'd34567'"); !errors.Is(err, ErrUnsupported) || !strings.Contains(found.String(), "|devices|NULL|1|1|") {
		t.Errorf("FIND gave %s and %v", found, err)
	}
}

func TestAParquetColumnThatIsNotReadFailsOnlyItsQueries(t *testing.T) {
	l := newLake(t, Config{})
	data := visitFile(t, 0)
	l.write("t/a.parquet", data)
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.want("SELECT count(email) FROM t", "50000")
	for _, statement := range []string{"SELECT * FROM t WHERE id = -1", "SELECT id FROM t WHERE hour IS NULL"} {
		l.wantError(statement, ErrUnsupported, "a.parquet", `"hour"`, "TIME")
	}
	l.write("cut/a.parquet", data[:len(data)-1])
	l.wantError("SELECT count(*) FROM cut", ErrCorrupt, "a.parquet", "Parquet", "cut short")
	l.write("text/a.parquet", []byte("id\n1\n"))
	l.wantError("SELECT count(*) FROM text", ErrCorrupt, "a.parquet", "nor a Parquet file")
}

func TestS3LookupInParquet(t *testing.T) {
	warehouse := s3Folder(t)
	data := visitFile(t, 0)
	must(t, storage.New(storage.Settings{}).WriteFile(t.Context(), warehouse+"/t/a.parquet", data))
	l := newLakeOn(t, Config{Warehouse: warehouse}, storage.New(storage.Settings{}))
	if r := l.want("SELECT count(email), count(devices) FROM t", "50000|50000"); r.Requests > 15 {
		t.Errorf("the scan took %+v", r.Stats)
	}
	l.run("CREATE INDEX i USING bloom ON t (id)")
	if r := l.want("SELECT devices FROM t WHERE id = 777", `["d777"]`); r.Requests > 12 || r.BytesRead > int64(len(data)/8) {
		t.Errorf("the lookup took %+v in %d bytes", r.Stats, len(data))
	}
}
