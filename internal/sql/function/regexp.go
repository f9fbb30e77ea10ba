package function

import (
	"bytes"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/regex"
)

func regexpFunctions() []Function {
	return []Function{
		scalar("regexp_like", "text, pattern", "boolean", "whether the regular expression matches anywhere", expr.BindRegexpLike).
			with(expr.UsesUnicode).revised(1),
		scalar("regexp_extract", "text, pattern [, group]", "varchar", "the first match, or NULL", withPattern(varchar, expr.CompileRegexp, regexpExtract, 1, expr.AText, expr.AText, expr.AnInteger)).
			with(expr.UsesUnicode).revised(1),
		scalar("regexp_extract_all", "text, pattern [, group]", "array(varchar)", "all matches", withPattern(texts, expr.CompileRegexp, regexpExtractAll, 1, expr.AText, expr.AText, expr.AnInteger)).
			with(expr.UsesUnicode).revised(1),
		scalar("regexp_replace", "text, pattern [, new]", "varchar", "with each match replaced or removed; $1 is a group", withPattern(varchar, expr.CompileRegexp, regexpReplace, 1, expr.AText, expr.AText, expr.AText)).
			with(expr.UsesUnicode).revised(1),
		scalar("regexp_split", "text, pattern", "array(varchar)", "the parts between matches", withPattern(texts, expr.CompileRegexp, regexpSplit, 0, expr.AText, expr.AText)).
			with(expr.UsesUnicode).revised(1),
		scalar("regexp_count", "text, pattern", "bigint", "the number of matches", withPattern(bigint, expr.CompileRegexp, regexpCount, 0, expr.AText, expr.AText)).
			with(expr.UsesUnicode),
		scalar("regexp_position", "text, pattern [, start [, occurrence]]", "integer", "where that match starts, from 1, or -1", withPattern(integer, expr.CompileRegexp, regexpPosition, 2, expr.AText, expr.AText, expr.AnInteger, expr.AnInteger)).
			with(expr.UsesUnicode),
	}
}

func checkGroup(pattern *regex.Regexp, group int64) error {
	if group < 0 || group > int64(pattern.Groups()) {
		return fault.New(fault.ErrValue, "the pattern has %s, so there is no group %d", fault.Counted(pattern.Groups(), "group"), group)
	}
	return nil
}

// groupOf returns the group that the optional third argument names.
func groupOf(pattern *regex.Regexp, args []*vector.Vector, i int) (int, error) {
	if len(args) < 3 {
		return 0, nil
	}
	return int(args[2].Ints[i]), checkGroup(pattern, args[2].Ints[i])
}

func appendGroup(out *vector.Vector, text []byte, match regex.Match, group int) {
	if part, tookPart := match.Group(text, group); tookPart {
		out.AppendBytes(part)
	} else {
		out.AppendNull()
	}
}

// checkMatches fails once the list that is made of so many matches has outgrown the room for a value.
func checkMatches(count int) error {
	const bytesEach = 40
	if count > expr.MaxValueBytes/bytesEach {
		return expr.ErrValueTooLarge
	}
	return nil
}

func regexpExtract(pattern *regex.Regexp) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		group, err := groupOf(pattern, args, i)
		if err != nil {
			return err
		}
		text := args[0].Bytes(i)
		for match := range pattern.All(text) {
			appendGroup(out, text, match, group)
			return nil
		}
		out.AppendNull()
		return nil
	}
}

func regexpExtractAll(pattern *regex.Regexp) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		group, err := groupOf(pattern, args, i)
		if err != nil {
			return err
		}
		text, parts := args[0].Bytes(i), out.Children[0]
		before := parts.Len
		for match := range pattern.All(text) {
			if err := checkMatches(parts.Len - before); err != nil {
				return err
			}
			appendGroup(parts, text, match, group)
		}
		out.EndRow()
		return nil
	}
}

func regexpCount(pattern *regex.Regexp) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		var count int64
		for range pattern.All(args[0].Bytes(i)) {
			count++
		}
		out.AppendInt(count)
		return nil
	}
}

func regexpPosition(pattern *regex.Regexp) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		text, numbers := args[0].Bytes(i), [2]int64{1, 1}
		for at, arg := range args[2:] {
			numbers[at] = arg.Ints[i]
		}
		start, occurrence, position := numbers[0], numbers[1], -1
		if start < 1 || occurrence < 1 {
			return fault.New(fault.ErrValue, "the start and the occurrence count from 1")
		}
		if start <= int64(utf8.RuneCount(text)) {
			for match := range pattern.AllFrom(text, chars.Offset(text, start-1)) {
				occurrence--
				if occurrence == 0 {
					position = utf8.RuneCount(text[:match[0]]) + 1
					break
				}
			}
		}
		out.AppendInt(int64(position))
		return nil
	}
}

func regexpSplit(pattern *regex.Regexp) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		text, parts := args[0].Bytes(i), out.Children[0]
		before, done := parts.Len, 0
		for match := range pattern.All(text) {
			if err := checkMatches(parts.Len - before); err != nil {
				return err
			}
			parts.AppendBytes(text[done:match[0]])
			done = match[1]
		}
		parts.AppendBytes(text[done:])
		out.EndRow()
		return nil
	}
}

func regexpReplace(pattern *regex.Regexp) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		var replacement []byte
		if len(args) == 3 {
			replacement = args[2].Bytes(i)
		}
		text, done := args[0].Bytes(i), 0
		for match := range pattern.All(text) {
			out.Data = append(out.Data, text[done:match[0]]...)
			if err := expand(out, replacement, pattern, text, match); err != nil {
				return err
			}
			done = match[1]
		}
		out.AppendBytes(text[done:])
		return nil
	}
}

// expand appends a replacement as Java reads it: $1 and ${name} are groups, and a backslash makes the next byte plain.
func expand(out *vector.Vector, replacement []byte, pattern *regex.Regexp, text []byte, match regex.Match) error {
	for rest := replacement; len(rest) > 0; {
		piece, size := rest[:1], 1
		switch {
		case rest[0] == '\\' && len(rest) == 1:
			return fault.New(fault.ErrValue, "the replacement ends in a backslash")
		case rest[0] == '\\':
			piece, size = rest[1:2], 2
		case rest[0] == '$':
			group, length := groupReference(rest[1:], pattern)
			if group < 0 || group > pattern.Groups() {
				return fault.New(fault.ErrValue, "the replacement has '%s', which names no group; \\$ is a dollar sign", fault.Shorten(string(rest)))
			}
			piece, _ = match.Group(text, group)
			size = 1 + length
		}
		if err := expr.CheckGrowth(out, len(piece)-len(text)); err != nil {
			return err
		}
		out.Data = append(out.Data, piece...)
		rest = rest[size:]
	}
	return nil
}

// groupReference reads what follows a $. The group is -1 if that is neither a number nor a group's name.
func groupReference(text []byte, pattern *regex.Regexp) (group, length int) {
	if name, _, closed := bytes.Cut(text, []byte("}")); closed && text[0] == '{' {
		return pattern.GroupNamed(string(name[1:])), len(name) + 1
	}
	group = -1
	for ; length < len(text) && text[length] >= '0' && text[length] <= '9'; length++ {
		longer := max(group, 0)*10 + int(text[length]-'0')
		if length > 0 && longer > pattern.Groups() {
			break
		}
		group = longer
	}
	return group, length
}
