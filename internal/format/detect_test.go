package format_test

import (
	"strings"
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/format"
)

func TestUnfinishedFiles(t *testing.T) {
	for content, want := range map[string]bool{
		"O": true, "ORC": true, "ORC rows": true, "ORC rows ORC": true, "ORC rows ORC\x17": false,
		"PAR": true, "PAR1": true, "PAR1 rows PAR": true, "PAR1 rows PAR1": false, "PARE rows PARE": false,
		"no": false, "a note that is no data file": false,
	} {
		if got := format.IsUnfinished(strings.NewReader(content), int64(len(content))); got != want {
			t.Errorf("%q: %v", content, got)
		}
	}
}
