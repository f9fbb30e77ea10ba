package function

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
	"github.com/minisql/minisql/internal/sql/expr"
)

// padder makes lpad or rpad. Both cut a text that is too long at its end.
func padder(atStart bool) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		text, size, padding := args[0].Bytes(i), args[1].Ints[i], args[2].Bytes(i)
		switch {
		case size < 0:
			return fault.New(fault.ErrValue, "the length must be 0 or more, not %d", size)
		case len(padding) == 0:
			return fault.New(fault.ErrValue, "the padding must not be empty")
		}
		text = text[:chars.Offset(text, size)]
		missing, period := min(size-int64(utf8.RuneCount(text)), expr.MaxValueBytes+1), int64(utf8.RuneCount(padding))
		repeats, rest := int(missing/period), padding[:chars.Offset(padding, missing%period)]
		if err := expr.CheckGrowth(out, repeats*len(padding)+len(rest)); err != nil {
			return err
		}
		if !atStart {
			out.Data = append(out.Data, text...)
		}
		for range repeats {
			out.Data = append(out.Data, padding...)
		}
		out.Data = append(out.Data, rest...)
		if atStart {
			out.Data = append(out.Data, text...)
		}
		out.EndRow()
		return nil
	}
}

func bindReverse(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) == 1 && c.Args[0].Type.Kind == types.List {
		return rearranges(reversedElements)(c)
	}
	return simple(varchar, reverseText, 0, expr.AText)(c)
}

func reverseText(out *vector.Vector, args []*vector.Vector, i int) error {
	for text := args[0].Bytes(i); len(text) > 0; {
		_, size := utf8.DecodeLastRune(text)
		out.Data = append(out.Data, text[len(text)-size:]...)
		text = text[:len(text)-size]
	}
	out.EndRow()
	return nil
}

func split(out *vector.Vector, args []*vector.Vector, i int) error {
	text, delimiter, most := args[0].Bytes(i), args[1].Bytes(i), int64(math.MaxInt64)
	if len(args) == 3 {
		most = args[2].Ints[i]
	}
	switch {
	case len(delimiter) == 0:
		return fault.New(fault.ErrValue, "the delimiter must not be empty")
	case most <= 0:
		return fault.New(fault.ErrValue, "the limit must be greater than zero, not %d", most)
	}
	for ; most > 1; most-- {
		part, rest, found := bytes.Cut(text, delimiter)
		if !found {
			break
		}
		if err := expr.CheckGrowth(out, -len(args[0].Bytes(i))); err != nil {
			return err
		}
		out.Children[0].AppendBytes(part)
		text = rest
	}
	out.Children[0].AppendBytes(text)
	out.EndRow()
	return nil
}

// bindPosition binds position(part IN text).
func bindPosition(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AText, expr.AText) {
		return nil, c.Mismatch()
	}
	return Call("strpos", c.Span, c.Args[1], c.Args[0])
}

func bindConcatWithSeparator(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) == 2 && c.Args[1].Type.Kind == types.List {
		return Call("array_join", c.Span, c.Args[1], c.Args[0])
	}
	if len(c.Args) < 2 || !c.TakesAll(expr.AText) {
		return nil, c.Mismatch()
	}
	parts, err := expr.Operator(expr.ArrayName, c.Span, c.Args[1:]...)
	if err != nil {
		return nil, err
	}
	return Call("array_join", c.Span, parts, c.Args[0])
}

func chr(out *vector.Vector, args []*vector.Vector, i int) error {
	code := args[0].Ints[i]
	if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
		return fault.New(fault.ErrValue, "%d is not a Unicode code point", code)
	}
	out.Data = utf8.AppendRune(out.Data, rune(code))
	out.EndRow()
	return nil
}

func codepoint(out *vector.Vector, args []*vector.Vector, i int) error {
	text := args[0].Bytes(i)
	r, size := utf8.DecodeRune(text)
	if size == 0 || size < len(text) {
		return fault.New(fault.ErrValue, "'%s' is not one character", fault.Shorten(string(text)))
	}
	out.AppendInt(int64(r))
	return nil
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalize(out *vector.Vector, args []*vector.Vector, i int) error {
	form, known := norm.NFC, true
	if len(args) == 2 {
		form, known = normalForms[string(args[1].Bytes(i))]
	}
	if !known {
		return fault.New(fault.ErrValue, "the form must be NFC, NFD, NFKC or NFKD")
	}
	out.AppendBytes(form.Bytes(args[0].Bytes(i)))
	return nil
}

func levenshteinDistance(out *vector.Vector, args []*vector.Vector, i int) error {
	const mostSteps = 1_000_000
	a, b := args[0].Bytes(i), args[1].Bytes(i)
	if utf8.RuneCount(a)*utf8.RuneCount(b) > mostSteps {
		return fault.New(fault.ErrValue, "the product of the two lengths is over the limit of %d", mostSteps)
	}
	out.AppendInt(int64(levenshtein.ComputeDistance(string(a), string(b))))
	return nil
}
