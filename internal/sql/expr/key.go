package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// The type of a partition key is only inferred from its folders' names. So an integer or date key
// becomes its text where text is wanted, and a varchar key is read as the type beside it.

// keyAs returns a partition key as the text or the condition that a parameter wants, or else e itself.
func keyAs(e *Expr, p Parameter) *Expr {
	switch {
	case hasRoundedCell(e.Type) && p.Accepts(varchar) && !p.Accepts(bigint):
		return CheckedText(e)
	case e.Type.Key == nil || p.Accepts(e.Type):
		return e
	case p.Accepts(varchar):
		return keyText(e)
	case p.Accepts(boolean) && e.Type.IsTextKey():
		return readKey(e, boolean)
	case e.Type.IsCell():
		return cellAs(e, p)
	default:
		return e
	}
}

func keyText(key *Expr) *Expr { return converted(key, varchar, toText, false, key.Span) }

// readKey reads a varchar key beside a boolean, a number or a time.
func readKey(key *Expr, beside *types.Type) *Expr {
	to := readingOf(key.Type.Key, beside)
	if key.Type.IsCell() {
		return readCell(key, to, beside)
	}
	return converted(key, to, parseKey, false, key.Span)
}

// readingOf returns a type that, unlike beside itself, loses nothing of any folder's value.
func readingOf(key *types.Key, beside *types.Type) *types.Type {
	switch {
	case beside.IsExact():
		return key.Number
	case beside.Kind == types.Date, beside.Parameter:
		return key.Time
	default:
		return beside.WithoutKey()
	}
}

func parseKey(v types.Value, from, to *types.Type) (types.Value, error) {
	if v.Null {
		return v, nil
	}
	parsed, err := types.Parse(v.Text, to)
	return parsed, inFolder(err, v, from)
}

// inFolder adds the name of its folder to an error about the value of a varchar key, or its list to one about a cell.
func inFolder(err error, v types.Value, t *types.Type) error {
	if err == nil || !t.IsTextKey() {
		return err
	}
	if t.IsCell() {
		return inList(err, v, t)
	}
	return fault.New(fault.ErrValue, "%v, in the folder %s", err, t.Key.Folder(v.Text))
}

// startsKey reports whether a constant is quoted, and a shorter start of the values of a key.
func startsKey(t *types.Type, v types.Value, key *types.Type) bool {
	return t.Kind == types.Varchar && t.Key == nil && !v.Null && key.Key.IsStart(v.Text)
}

// compareStartAsText makes a comparison such as dt >= '202402' one of texts.
func (c *Call) compareStartAsText() {
	for i, arg := range c.Args {
		other := c.Args[1-i]
		if other.Op == OpConstant && startsKey(other.Type, other.Value, arg.Type) {
			c.Args[i] = keyText(arg)
		}
	}
}
