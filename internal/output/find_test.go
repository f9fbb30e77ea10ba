package output

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/minisql/minisql/engine"
)

// session is a console with an engine.
type session struct {
	*testing.T
	*Console
	db *engine.DB
}

func newSession(t *testing.T, config engine.Config) session {
	db, err := engine.Open(config)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return session{t, &Console{Stderr: new(strings.Builder), Warehouse: config.Warehouse}, db}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// printed returns what a statement writes to a pipe.
func (s session) printed(format Format, statement string, values ...any) string {
	s.Helper()
	var out strings.Builder
	s.Stdout, s.Format = &out, format
	if err := s.RunWith(s.Context(), s.db, statement, values); err != nil {
		s.Fatalf("%s: %v", statement, err)
	}
	return out.String()
}

func TestQueryOfFindRunsAsPrinted(t *testing.T) {
	outside := filepath.Join(t.TempDir(), `back\slash`)
	must(t, os.Mkdir(outside, 0o777))
	for _, value := range []string{`CORP\nancy`, "a\tb\r\nc", `5" disk #1`, "it's \x1b\u202e"} {
		for _, key := range []string{"bloom ON '%s' (login)", "token ON '%s' (*)"} {
			s := newSession(t, engine.Config{Warehouse: t.TempDir()})
			rows := s.printed(Parquet, "SELECT * FROM (VALUES (1, ?), (2, 'other')) AS t (n, login)", value)
			must(t, os.WriteFile(filepath.Join(outside, "0"), []byte(rows), 0o666))
			s.stdout = sink{}
			s.printed(TSV, "CREATE INDEX i USING "+strings.Replace(key, "%s", outside, 1))
			for _, format := range append(allFormats, Auto) {
				query := regexp.MustCompile(`SELECT \*[^"|\n\t]*\)`).FindString(s.printed(format, "FIND ?", value))
				if got := s.printed(TSV, "SELECT n FROM ("+query+")"); got != "n\n1\n" {
					t.Errorf("%s: %s gives %q", format, query, got)
				}
			}
		}
	}
}
