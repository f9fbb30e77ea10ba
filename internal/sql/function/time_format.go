package function

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

// formatPart is a specifier of MySQL's date formats, such as the Y of %Y, or else a plain character.
type formatPart struct {
	letter      rune
	isSpecifier bool
}

// timeLayouts has Go's layout for the specifiers that it has one for.
var timeLayouts = map[rune]string{
	'Y': "2006", 'y': "06", 'M': "January", 'b': "Jan", 'm': "01", 'c': "1", 'd': "02", 'e': "2", 'j': "002",
	'W': "Monday", 'a': "Mon", 'H': "15", 'h': "03", 'I': "03", 'l': "3", 'i': "04", 'S': "05", 's': "05", 'p': "PM",
}

var compoundSpecifiers = strings.NewReplacer("%%", "%%", "%T", "%H:%i:%s", "%r", "%h:%i:%s %p")

// compileTimeFormat takes any other character after a % for itself, as MySQL does.
func compileTimeFormat(format string) (parts []formatPart, err error) {
	isEscaped := false
	for _, letter := range compoundSpecifiers.Replace(format) {
		switch {
		case !isEscaped && letter == '%':
			isEscaped = true
			continue
		case isEscaped && strings.ContainsRune("DUuVwX", letter):
			return nil, fault.New(fault.ErrValue, "%%%c is not supported in a date format", letter)
		}
		hasMeaning := timeLayouts[letter] != "" || strings.ContainsRune("kfvx", letter)
		parts = append(parts, formatPart{letter, isEscaped && hasMeaning})
		isEscaped = false
	}
	return parts, nil
}

func dateFormat(format []formatPart) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		if err := expr.CheckGrowth(out, len(format)); err != nil {
			return err
		}
		t := calendar.WallClockAt(args[0], i)
		for _, part := range format {
			out.Data = part.appendTo(out.Data, t)
		}
		out.EndRow()
		return nil
	}
}

func (p formatPart) appendTo(dst []byte, t time.Time) []byte {
	switch {
	case !p.isSpecifier:
		return utf8.AppendRune(dst, p.letter)
	case p.letter == 'k':
		return fmt.Append(dst, t.Hour())
	case p.letter == 'f':
		return fmt.Appendf(dst, "%06d", t.Nanosecond()/1000)
	case p.letter == 'v':
		return fmt.Appendf(dst, "%02d", week(t))
	case p.letter == 'x':
		return fmt.Appendf(dst, "%.4d", weekYear(t))
	default:
		return t.AppendFormat(dst, timeLayouts[p.letter])
	}
}
