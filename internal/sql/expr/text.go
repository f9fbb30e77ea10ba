package expr

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// charOffset returns where the character after the first n of text starts.
func charOffset(text []byte, n int64) (at int) {
	for ; n > 0 && at < len(text); n-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return at
}

var aTextOrBinary = parameter{func(t *types.Type) bool { return t.Layout() == types.Bytes }, varchar}

func length(out *vector.Vector, args []*vector.Vector, i int) error {
	text := args[0].Bytes(i)
	if args[0].Type.IsText() {
		out.AppendInt(int64(utf8.RuneCount(text)))
	} else {
		out.AppendInt(int64(len(text)))
	}
	return nil
}

// isWhitespace is Java's rule, which leaves out spaces that do not break.
func isWhitespace(r rune) bool {
	return r >= 0x1c && r <= 0x1f || unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}

func trimmer(trim func([]byte, func(rune) bool) []byte) rowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		unwanted := isWhitespace
		if len(args) == 2 {
			unwanted = func(r rune) bool { return bytes.ContainsRune(args[1].Bytes(i), r) }
		}
		out.AppendBytes(trim(args[0].Bytes(i), unwanted))
		return nil
	}
}

func substr(out *vector.Vector, args []*vector.Vector, i int) error {
	text, start := args[0].Bytes(i), args[1].Ints[i]
	if start < 0 {
		start += int64(utf8.RuneCount(text)) + 1
	}
	if start <= 0 {
		text = nil
	}
	text = text[charOffset(text, start-1):]
	if len(args) == 3 {
		text = text[:charOffset(text, args[2].Ints[i])]
	}
	out.AppendBytes(text)
	return nil
}

// maxTextSize keeps functions that multiply text from taking all memory with one batch.
const maxTextSize = 1 << 30

var errTextTooLong = fault.New(fault.ErrLimit, "the texts made for a batch of rows are over the limit of %d MiB", maxTextSize>>20)

func replace(out *vector.Vector, args []*vector.Vector, i int) error {
	text, old := args[0].Bytes(i), args[1].Bytes(i)
	var replacement []byte
	if len(args) == 3 {
		replacement = args[2].Bytes(i)
	}
	if err := checkRoom(out, bytes.Count(text, old)*(len(replacement)-len(old))); err != nil {
		return err
	}
	out.AppendBytes(bytes.ReplaceAll(text, old, replacement))
	return nil
}

func bindConcat(c *call) (*Expr, error) {
	if len(c.args) < 2 || !c.takesAll(aText) {
		return nil, c.mismatch()
	}
	c.name = "concat"
	return c.returns(varchar, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		for _, arg := range args {
			out.Data = append(out.Data, arg.Bytes(i)...)
			if len(out.Data) > maxTextSize {
				return errTextTooLong
			}
		}
		out.EndRow()
		return nil
	}))
}

func strpos(out *vector.Vector, args []*vector.Vector, i int) error {
	before, _, found := bytes.Cut(args[0].Bytes(i), args[1].Bytes(i))
	position := 0
	if found {
		position = utf8.RuneCount(before) + 1
	}
	out.AppendInt(int64(position))
	return nil
}

func startsWith(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendInt(types.Bool(bytes.HasPrefix(args[0].Bytes(i), args[1].Bytes(i))))
	return nil
}

func splitPart(out *vector.Vector, args []*vector.Vector, i int) error {
	wanted := args[2].Ints[i]
	if wanted <= 0 {
		return fault.New(fault.ErrValue, "the index of a part must be greater than zero, not %d", wanted)
	}
	for part := range bytes.SplitSeq(args[0].Bytes(i), args[1].Bytes(i)) {
		wanted--
		if wanted == 0 {
			out.AppendBytes(part)
			return nil
		}
	}
	out.AppendNull()
	return nil
}
