package function

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/chars"
	"github.com/minisql/minisql/internal/sql/expr"
)

// specifier is one of Java's, such as %2$,08.2f, with the plain text before it. Go's fmt rounds and groups differently.
type specifier struct {
	before           string
	argument         int // from 1, or 0 if it takes none
	flags            string
	width, precision int // precision is -1 if there is none
	conversion       byte
}

var specifierSyntax = lazy.Regexp(`^%(?:([1-9]\d{0,3})\$)?([-+ 0,(]*)(\d{1,4})?(?:\.(\d{1,4}))?([sSdxXofbn%])`)

func compileFormat(format string) (specifiers []specifier, _ error) {
	for next := 1; ; {
		before, _, found := strings.Cut(format, "%")
		if !found {
			return append(specifiers, specifier{before: before}), nil
		}
		format = format[len(before):]
		parts := specifierSyntax().FindStringSubmatch(format)
		if parts == nil {
			return nil, fault.New(fault.ErrValue, "the format has '%s', but knows only %%s, %%d, %%f, %%x, %%o, %%b, %%n and %%%%; format_datetime writes times", fault.Shorten(format))
		}
		s := specifier{before: before, flags: parts[2], precision: -1, conversion: parts[5][0]}
		s.argument, _ = strconv.Atoi(parts[1])
		s.width, _ = strconv.Atoi(parts[3])
		if parts[4] != "" {
			s.precision, _ = strconv.Atoi(parts[4])
		}
		if s.argument == 0 && s.conversion != '%' && s.conversion != 'n' {
			s.argument = next
			next++
		}
		specifiers = append(specifiers, s)
		format = format[len(parts[0]):]
	}
}

func bindFormat(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) < 2 || !c.Args[0].Type.IsText() && c.Args[0].Type.Kind != types.Unknown {
		return nil, c.Mismatch()
	}
	return c.SeeingNulls(varchar, func(out *vector.Vector, args []*vector.Vector) (err error) {
		var specifiers []specifier
		for i := range args[0].Len {
			if args[0].IsNull(i) {
				out.AppendNull()
				continue
			}
			if specifiers == nil || c.Args[0].Op != expr.OpConstant {
				if specifiers, err = compileFormat(string(args[0].Bytes(i))); err != nil {
					return err
				}
			}
			if err := appendFormatted(out, specifiers, args, i); err != nil {
				return err
			}
		}
		return nil
	})
}

func appendFormatted(out *vector.Vector, specifiers []specifier, args []*vector.Vector, i int) error {
	for _, s := range specifiers {
		if s.argument >= len(args) {
			return fault.New(fault.ErrValue, "the format needs %s, and has %d", fault.Counted(s.argument, "value"), len(args)-1)
		}
		text, err := s.textOf(args[s.argument], i)
		if err == nil {
			err = expr.CheckGrowth(out, len(text)+s.width)
		}
		if err != nil {
			return err
		}
		padding := strings.Repeat(" ", max(0, s.width-utf8.RuneCountInString(text)))
		if s.has('-') {
			text += padding
		} else {
			text = padding + text
		}
		out.Data = append(append(out.Data, s.before...), text...)
	}
	out.EndRow()
	return nil
}

func (s specifier) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

func (s specifier) textOf(v *vector.Vector, i int) (string, error) {
	switch t := v.Type; {
	case s.argument == 0:
		return map[byte]string{'%': "%", 'n': "\n"}[s.conversion], nil
	case s.conversion == 'b':
		return strconv.FormatBool(!v.IsNull(i) && (t.Kind != types.Boolean || v.Ints[i] != 0)), nil
	case s.conversion == 's' || s.conversion == 'S' || v.IsNull(i):
		text := asJavaText(v, i)
		if s.precision >= 0 {
			text = text[:chars.Offset([]byte(text), int64(s.precision))]
		}
		if s.conversion == 'S' || s.conversion == 'X' {
			text = strings.ToUpper(text)
		}
		return text, nil
	case s.conversion == 'f' && t.IsFloat() && !isFinite(v.Floats[i]):
		return asJavaText(v, i), nil
	case s.conversion == 'f' && t.IsNumber():
		return s.signed(s.fixedPoint(v, i)), nil
	case s.conversion == 'd' && t.IsInteger():
		return s.signed(strconv.FormatInt(v.Ints[i], 10)), nil
	case s.conversion == 'o' && t.IsInteger():
		return s.signed(strconv.FormatUint(uint64(v.Ints[i]), 8)), nil
	case s.conversion == 'x' && t.IsInteger():
		return s.signed(strconv.FormatUint(uint64(v.Ints[i]), 16)), nil
	case s.conversion == 'X' && t.IsInteger():
		return s.signed(strings.ToUpper(strconv.FormatUint(uint64(v.Ints[i]), 16))), nil
	default:
		return "", fault.New(fault.ErrValue, "%%%c cannot write a value of type %s", s.conversion, t)
	}
}

func asJavaText(v *vector.Vector, i int) string {
	switch t := v.Type; {
	case v.IsNull(i):
		return "null"
	case t.IsFloat():
		return expr.AsJavaPrints(v.Floats[i], t.FloatBits())
	case t.Kind == types.Timestamp && !t.Instant:
		return asLocalDateTime(calendar.WallClockAt(v, i))
	default:
		return string(v.AppendText(nil, i))
	}
}

// fixedPoint rounds a float's shortest digits half up, as Java does.
func (s specifier) fixedPoint(v *vector.Vector, i int) string {
	const usualPlaces = 6
	digits, places := string(v.AppendText(nil, i)), s.precision
	if v.Type.IsFloat() {
		digits = strconv.FormatFloat(v.Floats[i], 'e', -1, 64)
	}
	if places < 0 {
		places = usualPlaces
	}
	magnitude, isNegative := strings.CutPrefix(digits, "-")
	exact, _ := new(big.Rat).SetString(magnitude) // it is a finite number
	if isNegative {
		return "-" + exact.FloatString(places)
	}
	return exact.FloatString(places)
}

// signed applies the flags to a number.
func (s specifier) signed(number string) string {
	digits, isNegative := strings.CutPrefix(number, "-")
	if s.has(',') {
		whole, _, _ := strings.Cut(digits, ".")
		for at := len(whole) - 3; at > 0; at -= 3 {
			digits = digits[:at] + "," + digits[at:]
		}
	}
	var before, after string
	switch {
	case isNegative && s.has('('):
		before, after = "(", ")"
	case isNegative:
		before = "-"
	case s.has('+'):
		before = "+"
	case s.has(' '):
		before = " "
	}
	if s.has('0') {
		before += strings.Repeat("0", max(0, s.width-len(before)-len(digits)-len(after)))
	}
	return before + digits + after
}
