package function

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

// fieldReader takes a field from the start of a text. It returns a size of 0 if there is none.
type fieldReader func(text []byte) (value, size int)

// readingStep reads one specifier or one plain character of a format.
type readingStep struct {
	read fieldReader // nil for the year of a format that has none
	part *timePart   // nil for a plain character
}

var (
	readMonthName   = readName(strings.Fields("January February March April May June July August September October November December"), 1)
	readWeekdayName = readName(strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"), 1)
	readTwoDigits   = readDigits(2)
)

var specifierSteps = map[rune]readingStep{
	'Y': {readYear, &yearPart}, 'y': {readShortYear(1970), &yearPart}, 'x': {readYear, &weekYearPart},
	'M': {readMonthName, &monthPart}, 'b': {readMonthName, &monthPart},
	'm': {readTwoDigits, &monthPart}, 'c': {readTwoDigits, &monthPart},
	'v': {readTwoDigits, &weekPart}, 'j': {readDigits(3), &yearDayPart},
	'd': {readTwoDigits, &dayPart}, 'e': {readTwoDigits, &dayPart},
	'W': {readWeekdayName, &weekdayPart}, 'a': {readWeekdayName, &weekdayPart},
	'p': {readName([]string{"AM", "PM"}, 0), &halfDayPart},
	'H': {readTwoDigits, &hourPart}, 'k': {readTwoDigits, &hourPart},
	'h': {readTwoDigits, &dialHourPart}, 'I': {readTwoDigits, &dialHourPart}, 'l': {readTwoDigits, &dialHourPart},
	'i': {readTwoDigits, &minutePart}, 'S': {readTwoDigits, &secondPart}, 's': {readTwoDigits, &secondPart},
	'f': {readFraction, &nanosPart},
}

// readingFormat is a format of date_parse, parse_datetime or strptime.
type readingFormat struct {
	steps    []readingStep
	order    []int         // of the steps that set a part, by its rank
	zoneStep int           // or -1
	unit     time.Duration // the least that is kept
}

func compileReadingFormat(format string) (*readingFormat, error) {
	parts, err := compileTimeFormat(format)
	steps := make([]readingStep, len(parts))
	for i, part := range parts {
		if part.isSpecifier {
			steps[i] = specifierSteps[part.letter]
		} else {
			steps[i] = readingStep{read: readCharacter(part.letter)}
		}
	}
	return newReadingFormat(steps), err
}

func newReadingFormat(steps []readingStep) *readingFormat {
	f := &readingFormat{steps: steps, zoneStep: -1}
	for i, step := range steps {
		switch step.part {
		case nil:
		case &zonePart:
			f.zoneStep = i
		default:
			f.order = append(f.order, i)
		}
	}
	rank := func(step int) int { return f.steps[step].part.rank }
	slices.SortStableFunc(f.order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	if len(f.order) > 0 && rank(f.order[0]) >= monthPart.rank && rank(f.order[0]) <= weekdayPart.rank {
		f.order = slices.Insert(f.order, 0, len(f.steps))
		f.steps = append(f.steps, readingStep{part: &yearPart})
	}
	return f
}

// defaultYear is, as in Trino, that of a month or a day without one. It has a 29th of February.
const defaultYear = 2000

func dateParse(format *readingFormat) expr.RowFunc {
	values := make([]int, len(format.steps))
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		text := args[0].Bytes(i)
		if format.readFields(text, values) {
			if t, ok := format.timeOf(values); ok {
				return calendar.AppendTimestamp(out, format.inZone(t, values, out.Type))
			}
		}
		return fault.New(fault.ErrValue, "'%s' is not a time in the format '%s'", fault.Shorten(string(text)), fault.Shorten(string(args[1].Bytes(i))))
	}
}

// inZone takes t for the wall clock in any zone that was read.
func (f *readingFormat) inZone(t time.Time, values []int, result *types.Type) types.Int128 {
	clock := types.FromTime(t.Truncate(f.unit))
	if f.zoneStep < 0 {
		return clock
	}
	id := zone.ID(values[f.zoneStep])
	zoned := calendar.InZone(clock, id, id.OffsetFor(clock.Hi))
	if !result.Instant {
		return types.FromTime(zoned.Time())
	}
	return zoned
}

// readFields fills values with one for each step.
func (f *readingFormat) readFields(text []byte, values []int) bool {
	for i, step := range f.steps {
		if step.read == nil {
			values[i] = defaultYear
			continue
		}
		value, size := step.read(text)
		if size == 0 {
			return false
		}
		values[i], text = value, text[size:]
	}
	return len(text) == 0
}

// timeOf sets the parts from the largest to the smallest, so that of two that disagree the smaller wins, as in Trino.
// It sets them a second time, because one may have moved another: week 1 can start in December.
func (f *readingFormat) timeOf(values []int) (t time.Time, ok bool) {
	t = types.Midnight(0)
	for pass := range 2 {
		for i, step := range f.order {
			part := f.steps[step].part
			if t, ok = part.set(t, values[step]); !ok {
				return t, false
			}
			if pass == 0 || i == len(f.order)-1 {
				t = part.floor(t)
			}
		}
	}
	return t, true
}

func readCharacter(letter rune) fieldReader {
	wanted := utf8.AppendRune(nil, letter)
	return func(text []byte) (_, size int) {
		_, size = utf8.DecodeRune(text)
		if !bytes.EqualFold(text[:size], wanted) {
			return 0, 0
		}
		return 0, size
	}
}

func leadingDigits(text []byte, most int) (value, size int) {
	for ; size < min(most, len(text)) && text[size] >= '0' && text[size] <= '9'; size++ {
		value = 10*value + int(text[size]-'0')
	}
	return value, size
}

func readDigits(most int) fieldReader {
	return func(text []byte) (value, size int) { return leadingDigits(text, most) }
}

func readYear(text []byte) (value, size int) {
	if len(text) == 0 || text[0] != '-' && text[0] != '+' {
		return leadingDigits(text, 4)
	}
	value, size = leadingDigits(text[1:], 4)
	if size == 0 {
		return 0, 0
	}
	if text[0] == '-' {
		value = -value
	}
	return value, 1 + size
}

// readShortYear puts two digits in the hundred years from the first.
func readShortYear(first int) fieldReader {
	return func(text []byte) (value, size int) {
		value, size = leadingDigits(text, 2)
		if size < 2 {
			return 0, 0
		}
		return first + (value+100-first%100)%100, size
	}
}

func readFraction(text []byte) (nanos, size int) {
	const digits = 9
	nanos, size = leadingDigits(text, digits)
	for range digits - size {
		nanos *= 10
	}
	return nanos, size
}

// readName takes one of names, which count from first, whole or by its first three letters.
func readName(names []string, first int) fieldReader {
	return func(text []byte) (value, size int) {
		for i, name := range names {
			for _, form := range [...]string{name, name[:min(3, len(name))]} {
				if len(text) >= len(form) && strings.EqualFold(string(text[:len(form)]), form) {
					return first + i, len(form)
				}
			}
		}
		return 0, 0
	}
}
