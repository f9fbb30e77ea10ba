package output

import (
	stdcsv "encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/minisql/minisql/engine"
)

// export runs statements as -o FILE --force does.
func (s session) export(name string, statement string, values ...any) error {
	file, err := CheckFile(s.Context(), s.db, name, "", true)
	if err != nil {
		return err
	}
	return s.ToFile(s.Context(), file, func() error { return s.RunWith(s.Context(), s.db, statement, values) })
}

func awkwardValue(random *rand.Rand) any {
	parts := []string{
		`CORP\ada`, `\n`, `\N`, `\`, "\t", "\n", "\r", "\r\n", `"`, "'", " ", "\u00a0", "\u200e", "\ufeff", ",", ";",
		"=", "+", "-", "@", "＝", "1+1", "007", "a", "é", "NULL", "sep=", "_col0",
	}
	if random.IntN(5) == 0 {
		return nil
	}
	var value strings.Builder
	for range random.IntN(4) {
		value.WriteString(parts[random.IntN(len(parts))])
	}
	return value.String()
}

var liveFormula = regexp.MustCompile(`^\s*([=@＝]|[+-].*[^0-9.])`)

func TestExportReadsBackAsAList(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	s := newSession(t, engine.Config{Warehouse: t.TempDir()})
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		names := []string{"login", `"2023"`, `"=a, b "`}[:1+random.IntN(3)]
		var rows []string
		var values []any
		for range []int{1, 2, 5, 120}[random.IntN(4)] {
			rows = append(rows, "("+strings.Repeat("CAST(? AS varchar), ", len(names)-1)+"CAST(? AS varchar))")
			for range names {
				values = append(values, awkwardValue(random))
			}
		}
		columns := strings.Join(names, ", ")
		statement := fmt.Sprintf("SELECT * FROM (VALUES %s) AS t (%s)", strings.Join(rows, ", "), columns)
		want := s.printed(JSONL, statement, values...)
		for extension, separator := range map[string]rune{".csv": ',', ".tsv": '\t'} {
			path := filepath.Join(s.Warehouse, "out"+extension)
			must(t, s.export(path, statement, values...))
			written, err := os.ReadFile(path)
			must(t, err)
			if got := s.printed(JSONL, "SELECT "+columns+" FROM '"+path+"'"); got != want {
				t.Fatalf("seed %d: %q\n got %s\nwant %s", seed, written, got, want)
			}
			reader := stdcsv.NewReader(strings.NewReader(string(written)))
			reader.Comma = separator
			records, err := reader.ReadAll()
			if err != nil || len(records) != 1+len(rows) {
				t.Fatalf("seed %d: another reader finds %d rows in %q; %v", seed, len(records), written, err)
			}
			for _, record := range records {
				for _, cell := range record {
					if liveFormula.MatchString(cell) {
						t.Fatalf("seed %d: %q is a formula", seed, cell)
					}
				}
			}
		}
	}
}

func TestExportSpellsOnlyWhatItMust(t *testing.T) {
	s := newSession(t, engine.Config{Warehouse: t.TempDir()})
	path := filepath.Join(s.Warehouse, "out.tsv")
	must(t, s.export(path, `SELECT * FROM (VALUES ('CORP\ada', -1), ('=1+1', NULL), (NULL, 2), (NULL, NULL), ('', 3), ('''t', 4)) AS t (a, b)`))
	written, err := os.ReadFile(path)
	if want := "a\tb\nCORP\\ada\t-1\n'=1+1\t\n\t2\n\\N\t\n\"\"\t3\n't\t4\n"; string(written) != want || err != nil {
		t.Errorf("got %q, %v", written, err)
	}
}
