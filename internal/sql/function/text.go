package function

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
	"github.com/minisql/minisql/internal/sql/expr"
)

func textFunctions() []Function {
	return []Function{
		scalar("length", "text | varbinary", "bigint", "characters, or bytes", simple(bigint, length, 0, aTextOrBinary)).
			with(expr.NeverFails),
		scalar("lower", "text", "varchar", "in lower case", inCase(chars.Lower)).
			with(expr.NeverFails | expr.PassesNulls | expr.UsesUnicode),
		scalar("upper", "text", "varchar", "in upper case", inCase(chars.Upper)).
			with(expr.NeverFails | expr.PassesNulls | expr.UsesUnicode),
		scalar("trim", "text [, characters]", "varchar", "without white space, or those characters, at both ends", simple(varchar, trimmer(bytes.TrimFunc), 1, expr.AText, expr.AText)).
			with(expr.NeverFails | expr.PassesNulls | expr.UsesUnicode),
		scalar("ltrim", "text [, characters]", "varchar", "trim at the start only", simple(varchar, trimmer(bytes.TrimLeftFunc), 1, expr.AText, expr.AText)).
			with(expr.NeverFails | expr.UsesUnicode),
		scalar("rtrim", "text [, characters]", "varchar", "trim at the end only", simple(varchar, trimmer(bytes.TrimRightFunc), 1, expr.AText, expr.AText)).
			with(expr.NeverFails | expr.UsesUnicode),
		scalar("substr", "text, start [, length]", "varchar", "characters from start, counted from 1 or from the end", simple(varchar, substr, 1, expr.AText, expr.AnInteger, expr.AnInteger)).
			with(expr.NeverFails | expr.PassesNulls),
		scalar("substring", "text, start [, length]", "varchar", "characters from start, counted from 1 or from the end", simple(varchar, substr, 1, expr.AText, expr.AnInteger, expr.AnInteger)).
			with(expr.NeverFails),
		scalar("replace", "text, old [, new]", "varchar", "with each old replaced or removed", simple(varchar, replace, 1, expr.AText, expr.AText, expr.AText)),
		scalar("strpos", "text, part", "bigint", "where part first starts, from 1, or 0", simple(bigint, strpos, 0, expr.AText, expr.AText)).
			with(expr.NeverFails | expr.PassesNulls),
		scalar("position", "part IN text", "bigint", "like strpos", bindPosition),
		scalar("starts_with", "text, prefix", "boolean", "whether text starts with prefix", simple(boolean, startsWith, 0, expr.AText, expr.AText)).
			with(expr.NeverFails | expr.PassesNulls),
		scalar(expr.HasTokenName, "value, text", "boolean", "whether the value or a part of it is the text, or has it as whole words", expr.BindHasToken).
			with(expr.NeverFails | expr.PassesNulls),

		scalar("concat", "text, text, ...", "varchar", "joined, like ||", expr.BindConcat),
		scalar("concat_ws", "separator, text, ... | separator, array", "varchar", "joined by the separator, without NULLs", bindConcatWithSeparator),
		scalar("split", "text, delimiter [, limit]", "array(varchar)", "the parts, of which the last holds the rest", simple(texts, split, 1, expr.AText, expr.AText, expr.AnInteger)),
		scalar("split_part", "text, delimiter, index", "varchar", "the part at index, from 1, or NULL", simple(varchar, splitPart, 0, expr.AText, expr.AText, expr.AnInteger)),
		scalar("lpad", "text, length, padding", "varchar", "padded at the start, or cut, to that length", simple(varchar, padder(true), 0, expr.AText, expr.AnInteger, expr.AText)),
		scalar("rpad", "text, length, padding", "varchar", "padded at the end, or cut, to that length", simple(varchar, padder(false), 0, expr.AText, expr.AnInteger, expr.AText)),
		scalar("reverse", "text | array", "the same", "from the last to the first", bindReverse),

		scalar("chr", "code point", "varchar", "that character", simple(varchar, chr, 0, expr.AnInteger)),
		scalar("codepoint", "character", "integer", "its Unicode code point", simple(integer, codepoint, 0, expr.AText)),
		scalar("normalize", "text [, NFC | NFD | NFKC | NFKD]", "varchar", "in that normal form, by default NFC", simple(varchar, normalize, 1, expr.AText, expr.AText)).
			with(expr.UsesUnicode),
		scalar("levenshtein_distance", "text, text", "bigint", "the fewest edits of one character that lead from one to the other", simple(bigint, levenshteinDistance, 0, expr.AText, expr.AText)),
		scalar("hamming_distance", "text, text", "bigint", "the places at which they differ", simple(bigint, hammingDistance, 0, expr.AText, expr.AText)),
		scalar("soundex", "text", "varchar", "a code that names share if they sound alike in English", simple(varchar, soundex, 0, expr.AText)).
			with(expr.UsesUnicode),
		scalar("luhn_check", "digits", "boolean", "whether their check digit is right, as in a card's number", simple(boolean, luhnCheck, 0, expr.AText)),

		scalar("left", "text, count", "varchar", "its first characters", simple(varchar, cutter(true), 0, expr.AText, expr.AnInteger)).
			with(expr.NeverFails | expr.PassesNulls),
		scalar("right", "text, count", "varchar", "its last characters", simple(varchar, cutter(false), 0, expr.AText, expr.AnInteger)).
			with(expr.NeverFails | expr.PassesNulls),
		scalar("ends_with", "text, suffix", "boolean", "whether text ends with suffix", simple(boolean, endsWith, 0, expr.AText, expr.AText)).
			with(expr.NeverFails | expr.PassesNulls),
		scalar("translate", "text, from, to", "varchar", "with each character of from replaced by that of to, or removed", simple(varchar, translate, 0, expr.AText, expr.AText, expr.AText)).
			with(expr.PassesNulls),
		scalar("format", "format, value, ...", "varchar", "the values in a format of Java's, such as %s has %,.2f", bindFormat),
	}
}

// inCase binds lower or upper.
func inCase(letters chars.Case) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, expr.AText) {
			return nil, c.Mismatch()
		}
		return c.Returns(varchar, func(out *vector.Vector, args []*vector.Vector) error {
			letters.Convert(out, args[0])
			return nil
		})
	}
}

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

func trimmer(trim func([]byte, func(rune) bool) []byte) expr.RowFunc {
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
	text = text[chars.Offset(text, start-1):]
	if len(args) == 3 {
		text = text[:chars.Offset(text, args[2].Ints[i])]
	}
	out.AppendBytes(text)
	return nil
}

func replace(out *vector.Vector, args []*vector.Vector, i int) error {
	text, old := args[0].Bytes(i), args[1].Bytes(i)
	var replacement []byte
	if len(args) == 3 {
		replacement = args[2].Bytes(i)
	}
	if err := expr.CheckGrowth(out, bytes.Count(text, old)*(len(replacement)-len(old))); err != nil {
		return err
	}
	out.AppendBytes(bytes.ReplaceAll(text, old, replacement))
	return nil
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
