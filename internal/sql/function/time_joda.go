package function

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

// patternField is a run of one letter in a pattern of Joda-Time's, such as yyyy. With a count of 0, it is a plain character.
type patternField struct {
	letter rune
	count  int
}

// numericField is what a letter of a pattern counts.
type numericField struct {
	of     func(time.Time) int
	part   *timePart
	digits int // the most that are read
}

var numericFields = map[rune]numericField{
	'y': {time.Time.Year, &yearPart, 4},
	'Y': {time.Time.Year, &yearPart, 4},
	'x': {weekYear, &weekYearPart, 4},
	'M': {month, &monthPart, 2},
	'w': {week, &weekPart, 2},
	'D': {time.Time.YearDay, &yearDayPart, 3},
	'd': {time.Time.Day, &dayPart, 2},
	'e': {dayOfWeek, &weekdayPart, 1},
	'H': {time.Time.Hour, &hourPart, 2},
	'h': {func(t time.Time) int { return (t.Hour()+11)%12 + 1 }, &dialHourPart, 2},
	'm': {time.Time.Minute, &minutePart, 2},
	's': {time.Time.Second, &secondPart, 2},
}

// shortOffset is no letter of Joda-Time's. It stands for strftime's offset, which leaves out minutes that are 0.
const shortOffset = '±'

func compileJodaPattern(pattern string) (fields []patternField, _ error) {
	isQuoted := false
	for rest := pattern; rest != ""; {
		letter, size := utf8.DecodeRuneInString(rest)
		switch isLetter := letter >= 'a' && letter <= 'z' || letter >= 'A' && letter <= 'Z'; {
		case strings.HasPrefix(rest, "''"):
			fields, size = append(fields, patternField{letter: letter}), 2
		case letter == '\'':
			isQuoted = !isQuoted
		case isQuoted || !isLetter:
			fields = append(fields, patternField{letter: letter})
		case numericFields[letter].of == nil && !strings.ContainsRune("EaSZz", letter):
			return nil, fault.New(fault.ErrValue, "the letter %c is not supported in the pattern '%s'; put plain letters in quotes, as in ''T''", letter, fault.Shorten(pattern))
		default:
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			fields = append(fields, patternField{letter, size})
		}
		rest = rest[size:]
	}
	return fields, nil
}

// writesFields makes a function that writes a time, of which it keeps whole units.
func writesFields(unit time.Duration) func([]patternField) expr.RowFunc {
	return func(fields []patternField) expr.RowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			at := calendar.TimestampAt(args[0], i)
			t := at.Time().Truncate(unit).In(at.Zone().Location())
			for _, field := range fields {
				out.Data = field.appendTo(out.Data, t, at.Zone())
			}
			err := expr.CheckGrowth(out, 0)
			out.EndRow()
			return err
		}
	}
}

func (f patternField) isShortYear() bool { return f.count == 2 && numericFields[f.letter].digits == 4 }

// layout returns Go's for the field, if it has one that numericFields cannot serve.
func (f patternField) layout() string {
	switch {
	case f.letter == 'M' && f.count > 3:
		return "January"
	case f.letter == 'M' && f.count == 3:
		return "Jan"
	case f.letter == 'E' && f.count > 3:
		return "Monday"
	case f.letter == 'Z' && f.count == 2:
		return "-07:00"
	default:
		return map[rune]string{'E': "Mon", 'a': "PM", 'Z': "-0700", 'z': "MST"}[f.letter]
	}
}

func (f patternField) appendTo(dst []byte, t time.Time, id zone.ID) []byte {
	switch {
	case f.count == 0:
		return utf8.AppendRune(dst, f.letter)
	case f.letter == 'Z' && f.count > 2, f.letter == 'z' && !id.IsRegion():
		return append(dst, id.String()...)
	case f.letter == shortOffset:
		return append(dst, strings.TrimSuffix(t.Format("-07:00"), ":00")...)
	case f.letter == 'S':
		return append(dst, fmt.Sprintf("%09d%0*d", t.Nanosecond(), f.count, 0)[:f.count]...)
	case f.layout() != "":
		return t.AppendFormat(dst, f.layout())
	case f.isShortYear():
		return fmt.Appendf(dst, "%.2d", numericFields[f.letter].of(t)%100)
	default:
		return fmt.Appendf(dst, "%.*d", f.count, numericFields[f.letter].of(t))
	}
}

// step returns how the field is read. A year of two digits is in the hundred years from the first.
func (f patternField) step(firstYear int) readingStep {
	switch number := numericFields[f.letter]; {
	case f.count == 0:
		return readingStep{read: readCharacter(f.letter)}
	case f.letter == 'M' && f.count > 2:
		return specifierSteps['M']
	case f.letter == 'E':
		return specifierSteps['W']
	case f.letter == 'a':
		return specifierSteps['p']
	case f.letter == 'S':
		return readingStep{func(text []byte) (int, int) { return readFraction(text[:min(f.count, len(text))]) }, &nanosPart}
	case number.of == nil:
		return readingStep{readZone, &zonePart}
	case f.isShortYear():
		return readingStep{readShortYear(firstYear), number.part}
	default:
		return readingStep{readDigits(number.digits), number.part}
	}
}

var zoneAtStart = lazy.Regexp(`^(?:[+-]\d\d(?::?\d\d)?|[A-Za-z][\w/+-]*)`)

// readZone gives the ID of an offset or of a named zone.
func readZone(text []byte) (value, size int) {
	name := zoneAtStart().Find(text)
	id, found := zone.Named(string(name))
	if !found {
		return 0, 0
	}
	return int(id), len(name)
}

func readingFields(fields []patternField, firstYear int) *readingFormat {
	steps := make([]readingStep, len(fields))
	for i, field := range fields {
		steps[i] = field.step(firstYear)
	}
	return newReadingFormat(steps)
}

// compileJodaReading has fixed centuries, where Joda-Time's move with the clock.
func compileJodaReading(pattern string) (*readingFormat, error) {
	fields, err := compileJodaPattern(pattern)
	format := readingFields(fields, 1950)
	format.unit = time.Millisecond
	return format, err
}

// cSpecifiers has the pattern for each specifier of DuckDB's strftime.
var cSpecifiers = map[string]string{
	"Y": "yyyy", "y": "yy", "G": "xxxx", "m": "MM", "-m": "M", "b": "MMM", "h": "MMM", "B": "MMMM", "V": "ww",
	"d": "dd", "-d": "d", "j": "DDD", "-j": "D", "u": "e", "a": "EEE", "A": "EEEE", "p": "a",
	"H": "HH", "-H": "H", "I": "hh", "-I": "h", "M": "mm", "-M": "m", "S": "ss", "-S": "s",
	"g": "SSS", "f": "SSSSSS", "n": "SSSSSSSSS", "Z": "ZZZ", "%": "%",
	"c": "yyyy-MM-dd HH:mm:ss", "x": "yyyy-MM-dd", "X": "HH:mm:ss", "T": "HH:mm:ss",
}

var cFormatPart = lazy.Regexp(`(?s)%-?.?|.`)

func compileCFormat(format string) (fields []patternField, _ error) {
	for _, part := range cFormatPart().FindAllString(format, -1) {
		switch letters, isSpecifier := strings.CutPrefix(part, "%"); {
		case !isSpecifier:
			fields = append(fields, patternField{letter: []rune(part)[0]})
		case letters == "z":
			fields = append(fields, patternField{shortOffset, 1})
		case cSpecifiers[letters] == "":
			return nil, fault.New(fault.ErrValue, "%s is not supported in the format '%s'", part, fault.Shorten(format))
		default:
			more, _ := compileJodaPattern(cSpecifiers[letters]) // each is valid
			fields = append(fields, more...)
		}
	}
	return fields, nil
}

func compileCReading(format string) (*readingFormat, error) {
	fields, err := compileCFormat(format)
	return readingFields(fields, 1969), err
}

// bindStrftime takes its arguments in either order, as DuckDB does.
func bindStrftime(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) == 2 && c.Args[1].Type.IsTime() {
		c.Args[0], c.Args[1] = c.Args[1], c.Args[0]
	}
	return withPattern(varchar, compileCFormat, writesFields(time.Nanosecond), 0, expr.ATime, expr.AText)(c)
}

// bindStrptime gives an instant only for a constant format that has a zone. Other formats give the time in UTC.
func bindStrptime(c *expr.Call) (*expr.Expr, error) {
	result := timestamp
	if len(c.Args) == 2 && strings.Contains(strings.ToLower(c.Args[1].Value.Text), "%z") {
		result = instant
	}
	return withPattern(result, compileCReading, dateParse, 0, expr.AText, expr.AText)(c)
}

func toISO8601(out *vector.Vector, args []*vector.Vector, i int) error {
	t, value := args[0].Type, args[0].Value(i)
	offset := ""
	if t.Instant {
		offset = value.Wide.Time().In(value.Wide.Zone().Location()).Format("Z07:00")
		t, value = timestamp, types.Value{Wide: value.Wide.WallClock()}
	}
	out.Data = append(out.Data, bytes.Replace(expr.CastToText(value, t), []byte(" "), []byte("T"), 1)...)
	out.AppendBytes([]byte(offset))
	return nil
}

// asLocalDateTime writes a time as Java does: without seconds that are 0, and with three, six or nine places.
func asLocalDateTime(t time.Time) string {
	text := t.Format("2006-01-02T15:04:05.000000000")
	for _, zeros := range [...]string{"000", "000", ".000", ":00"} {
		shorter, found := strings.CutSuffix(text, zeros)
		if !found {
			break
		}
		text = shorter
	}
	return text
}
