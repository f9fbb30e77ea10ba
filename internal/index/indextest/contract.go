package indextest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/index"
)

// Run is what every kind of index must do, with the examples that one kind gives for it.
type Run struct {
	// Kind is registered, and has its default properties.
	Kind index.Kind
	// Keys are those that it can index. Properties are tried with the first, which is a plain column.
	Keys []Key
	// RefusedType is one that it cannot index, or nil if there is none that a file can store.
	RefusedType *types.Type
	// Valid has for each listed property a value other than the default, as SHOW INDEX gives it.
	Valid map[string]string
	// Invalid has for each property some values that it refuses.
	Invalid map[string][]string
}

// Run tests the kind.
func (c Run) Run(t *testing.T) {
	for _, key := range c.Keys {
		t.Run(fmt.Sprintf("%s of %s", key.SQL, key.column().Type), func(t *testing.T) { c.testKey(NewLake(t), key) })
	}
	t.Run("stripes too large to hold", func(t *testing.T) {
		l := NewLake(t)
		l.Limits.StripeKeys, l.Limits.BatchBytes = 2, 16
		c.testKey(l, c.Keys[0])
	})
	for _, property := range c.Kind.Properties() {
		t.Run(property.Name, func(t *testing.T) { c.testProperty(NewLake(t), property) })
	}
	t.Run("refusals", func(t *testing.T) { c.testRefusals(NewLake(t)) })
	t.Run("stored form", c.testStoredForm)
}

func (c Run) create(key Key) string {
	return fmt.Sprintf("CREATE INDEX i USING %s ON t (%s)", c.Kind.Name(), key.SQL)
}

func (c Run) createWith(property, value string) string {
	return fmt.Sprintf(`%s WITH ("%s" = '%s')`, c.create(c.Keys[0]), property, value)
}

func (c Run) testKey(l *Lake, key Key) {
	l.fill(key)
	l.Execute(c.create(key))
	l.checkLookups(key)
}

func (c Run) testProperty(l *Lake, property index.Property) {
	l.fill(c.Keys[0])
	if len(c.Invalid[property.Name]) == 0 {
		l.Error("the contract has no invalid value")
	}
	for _, value := range c.Invalid[property.Name] {
		l.wantRefusal(c.createWith(property.Name, value), fault.ErrValue, property.Name+" must be "+property.Expected)
	}
	if property.Value == "" {
		return
	}
	value := c.Valid[property.Name]
	if value == "" || value == property.Value {
		l.Fatal("the contract has no valid value other than the default")
	}
	l.Execute(c.createWith(strings.ToUpper(property.Name), value))
	l.checkLookups(c.Keys[0])
	want := strings.Replace(index.ListProperties(&hindex.Definition{Kind: c.Kind}), property.Name+"="+property.Value, property.Name+"="+value, 1)
	if kind, listed := l.shown("type"), l.shown("properties"); kind != c.Kind.Name() || listed != want {
		l.Errorf("SHOW INDEX gives %s with %s, want %s", kind, listed, want)
	}
	l.Execute("UPDATE INDEX i")
	if read := l.Counters.StripesRead.Load(); read > 0 {
		l.Errorf("an update without changes read %d stripes", read)
	}
}

func (l *Lake) shown(column string) string {
	result := l.Execute("SHOW INDEX i")
	return result.Rows[0][types.FindField(result.Columns, column)].Text
}

func (c Run) testRefusals(l *Lake) {
	l.Write("0.orc", orctest.File{Columns: []types.Field{{Name: "c", Type: cmp.Or(c.RefusedType, c.Keys[0].Type)}}})
	if c.RefusedType != nil {
		l.wantRefusal(c.create(c.Keys[0]), fault.ErrUnsupported, "it takes "+c.Kind.KeyTypes())
	}
	if c.Kind.SpansColumns() {
		l.wantRefusal(c.create(Key{SQL: "lower(c)"}), fault.ErrUnsupported, "no expression")
	} else {
		l.wantRefusal(c.create(Key{SQL: "c, c"}), fault.ErrUnsupported, "several columns")
	}
	l.wantRefusal(c.createWith("freshness", "never"), fault.ErrValue, "freshness must be")
	l.wantRefusal(c.createWith("colour", "red"), fault.ErrNotFound, "the properties of "+c.Kind.Name())
}

func (l *Lake) wantRefusal(statement string, kind error, words string) {
	_, err := l.Try(statement)
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		l.Errorf("%s: got %v, want %v with %q", statement, err, kind, words)
	}
	if left := l.Execute("SHOW INDEXES").Rows; len(left) > 0 {
		l.Fatalf("%s has left an index", statement)
	}
}

// testStoredForm checks what keeps a build from taking up segments that were made for something else.
func (c Run) testStoredForm(t *testing.T) {
	if restored := index.ResolveKind(c.Kind.Name(), c.Kind.Parameters()); restored == nil || restored.Parameters() != c.Kind.Parameters() {
		t.Errorf("%+v was restored as %+v", c.Kind, restored)
	}
	later := c.Kind.Parameters()
	later.Number = math.MaxInt32 - 1
	if index.ResolveKind(c.Kind.Name(), later) != nil {
		t.Errorf("%+v, which no properties give, is taken for a known index", later)
	}
	expressions := []string{"", `"lower(c)"`, `"upper(c)"`}
	for _, other := range index.Kinds() {
		for _, ours := range expressions {
			for _, theirs := range expressions {
				isSame := other.Name() == c.Kind.Name() && ours == theirs
				if (c.Kind.Recipe(ours) == other.Recipe(theirs)) != isSame {
					t.Errorf("the recipe is %s, and that of %s on (%s) is %s", c.Kind.Recipe(ours), other.Name(), theirs, other.Recipe(theirs))
				}
			}
		}
	}
}
