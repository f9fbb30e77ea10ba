package expr

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/substring"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// likePattern is the parts of a LIKE pattern between its % signs.
type likePattern []likePart

// likePart is the literal pieces of a part, with one _ between each two.
type likePart [][]byte

func compileLike(pattern, escape []byte, hasEscape bool) (likePattern, error) {
	if hasEscape && utf8.RuneCount(escape) != 1 {
		return nil, fault.New(fault.ErrValue, "ESCAPE needs exactly one character")
	}
	p := likePattern{{nil}}
	for len(pattern) > 0 {
		part := &p[len(p)-1]
		escaped := hasEscape && bytes.HasPrefix(pattern, escape)
		if escaped {
			pattern = pattern[len(escape):]
			if len(pattern) == 0 || pattern[0] != '%' && pattern[0] != '_' && !bytes.HasPrefix(pattern, escape) {
				return nil, fault.New(fault.ErrValue, "the escape character must be followed by %%, _ or itself")
			}
		}
		_, size := utf8.DecodeRune(pattern)
		switch {
		case !escaped && pattern[0] == '%':
			p = append(p, likePart{nil})
		case !escaped && pattern[0] == '_':
			*part = append(*part, nil)
		default:
			(*part)[len(*part)-1] = append((*part)[len(*part)-1], pattern[:size]...)
		}
		pattern = pattern[size:]
	}
	return p, nil
}

// cutPrefix returns what follows the part at the start of text.
func (p likePart) cutPrefix(text []byte) (rest []byte, ok bool) {
	for i, piece := range p {
		if i > 0 {
			_, size := utf8.DecodeRune(text)
			text = text[size:]
			if size == 0 {
				return nil, false
			}
		}
		if text, ok = bytes.CutPrefix(text, piece); !ok {
			return nil, false
		}
	}
	return text, true
}

func (p likePart) isSuffix(text []byte) (ok bool) {
	for i, piece := range slices.Backward(p) {
		if text, ok = bytes.CutSuffix(text, piece); !ok || i == 0 {
			break
		}
		_, size := utf8.DecodeLastRune(text)
		text = text[:len(text)-size]
		if size == 0 {
			return false
		}
	}
	return ok
}

// cutFirst returns what follows the first occurrence of the part in text.
func (p likePart) cutFirst(text []byte) ([]byte, bool) {
	for {
		at := bytes.Index(text, p[0])
		if at < 0 {
			return nil, false
		}
		if rest, ok := p.cutPrefix(text[at:]); ok || at == len(text) {
			return rest, ok
		}
		_, size := utf8.DecodeRune(text[at:])
		text = text[at+size:]
	}
}

// matches needs no backtracking: the earliest occurrence of each middle part leaves the most for the rest.
func (p likePattern) matches(text []byte) bool {
	text, ok := p[0].cutPrefix(text)
	if !ok || len(p) == 1 {
		return ok && len(text) == 0
	}
	for _, part := range p[1 : len(p)-1] {
		if text, ok = part.cutFirst(text); !ok {
			return false
		}
	}
	return p[len(p)-1].isSuffix(text)
}

// matcher searches all the rows' bytes at once for the longest piece of a pattern that can be
// anywhere, and tries the whole pattern only on the rows that have it.
func (p likePattern) matcher() matcher {
	var needle []byte
	for _, part := range p[1:max(1, len(p)-1)] {
		for _, piece := range part {
			if len(piece) > len(needle) {
				needle = piece
			}
		}
	}
	if len(needle) == 0 {
		return matchWhere(func(v *vector.Vector, i int) bool { return p.matches(v.Bytes(i)) })
	}
	return func(v *vector.Vector, hits []int32) (n int) {
		substring.EachRowWith(needle, v.Data, v.Offsets, func(row int) {
			if p.matches(v.Bytes(row)) {
				hits[n] = int32(row)
				n++
			}
		})
		return n
	}
}

func bindLike(c *Call) (*Expr, error) {
	if !c.Takes(1, AText, AText, AText) {
		return nil, c.Mismatch()
	}
	return c.returnsPatternTest(func(parts [][]byte) (textPattern, error) {
		return compileLike(parts[0], parts[len(parts)-1], len(parts) == 2)
	})
}

type textPattern interface {
	matches(text []byte) bool
	matcher() matcher
}

// returnsPatternTest tests the first argument against the pattern that the others make up.
func (c *Call) returnsPatternTest(compile func(parts [][]byte) (textPattern, error)) (*Expr, error) {
	var values []types.Value
	var parts [][]byte
	for _, arg := range c.Args[1:] {
		if arg.Op == OpConstant && !arg.Value.Null {
			values, parts = append(values, arg.Value), append(parts, []byte(arg.Value.Text))
		}
	}
	if len(parts) == len(c.Args)-1 {
		pattern, err := compile(parts)
		if err != nil {
			return nil, fault.Place(err, c.Args[1].Span)
		}
		return fold(&Expr{
			Op: OpTest, Name: c.Name, Type: boolean, Args: c.Args[:1], Span: c.Span,
			Values: values, match: pattern.matcher(), properties: c.properties(),
		}), nil
	}
	return c.Returns(boolean, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		var parts [][]byte
		for _, arg := range args[1:] {
			parts = append(parts, arg.Bytes(i))
		}
		pattern, err := compile(parts)
		if err == nil {
			out.AppendInt(types.Bool(pattern.matches(args[0].Bytes(i))))
		}
		return err
	}))
}
