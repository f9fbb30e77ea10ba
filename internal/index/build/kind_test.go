package build

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestUnknownKindIsRefusedAtItsName(t *testing.T) {
	const unknown = "CREATE INDEX i USING btree ON t (id)"
	for _, text := range []string{unknown, "SHOW SHARDS 2 FOR " + unknown} {
		f := newFixture(t)
		_, err := f.try(text)
		err = fault.Locate(err, text)
		message := fmt.Sprint(err)
		place := fmt.Sprint("1:", strings.Index(text, "btree")+1)
		if !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(message, place) || !strings.Contains(message, `"btree" is not supported; the types are hash, bloom, ngram and token`) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestKindIsNamedInAnyCase(t *testing.T) {
	f := newFixture(t)
	f.write("a.orc", "id", 1)
	f.execute("CREATE INDEX i USING Bloom ON t (id)")
	if kind := f.execute("SHOW INDEX i").Rows[0][3].Text; kind != "bloom" {
		t.Errorf("the type is %s", kind)
	}
}
