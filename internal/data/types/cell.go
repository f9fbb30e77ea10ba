package types

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
)

// The cells of a key list are text, and like a varchar partition key they are read as the type beside them.

// ListColumn is a column of a key list, or of a table of CSV files. Only the latter has a Name.
type ListColumn struct {
	List     string
	Position int
	Name     string
}

// IsCell reports whether the values of t are cells of key lists.
func (t *Type) IsCell() bool { return t.Key != nil && t.Key.Lists != nil }

// CellError is about a cell that cannot be read. Only the list can tell its line.
type CellError struct {
	Columns []ListColumn
	Cell    string
	Cause   error
}

func (e *CellError) Error() string { return e.Cause.Error() }

// CellForms sums up the cells of a column, as far as the types in which they are read depend on them.
type CellForms struct {
	HasDecimal bool `json:"decimal,omitempty"`
	HasClock   bool `json:"clock,omitempty"`
	HasRounded bool `json:"rounded,omitempty"`
	// HasNonInteger says that some cell is not an integer as it is printed, such as 007.
	HasNonInteger bool `json:"nonInteger,omitempty"`
	// Whole and Scale are the most digits before and after the point.
	Whole int `json:"whole,omitempty"`
	Scale int `json:"scale,omitempty"`
}

// Merge takes in the cells that other has.
func (f *CellForms) Merge(other CellForms) {
	f.HasDecimal = f.HasDecimal || other.HasDecimal
	f.HasClock = f.HasClock || other.HasClock
	f.HasRounded = f.HasRounded || other.HasRounded
	f.HasNonInteger = f.HasNonInteger || other.HasNonInteger
	f.Whole = max(f.Whole, other.Whole)
	f.Scale = max(f.Scale, other.Scale)
}

func isPrintedInteger(cell string) bool {
	digits := strings.TrimPrefix(cell, "-")
	return cell == "0" || digits != "" && digits[0] != '0' && len(digits) <= MaxPrecision && AllDigits(digits)
}

// Add takes in a cell that is not NULL.
func (f *CellForms) Add(cell string) {
	const bigintDigits = 18
	f.HasNonInteger = f.HasNonInteger || !isPrintedInteger(cell)
	switch {
	case cell == "" || cell[0] > '9':
	case len(cell) <= bigintDigits && AllDigits(cell):
		f.Whole = max(f.Whole, len(cell))
	case strings.Contains(cell, ":"):
		f.HasClock = true
	default:
		f.HasRounded = f.HasRounded || IsRoundedCell(cell)
		if _, t, isNumber := parseCellNumber(cell); isNumber {
			f.HasDecimal = f.HasDecimal || t.Scale > 0 || t.Precision > bigintDigits
			f.Whole = max(f.Whole, t.Precision-t.Scale)
			f.Scale = max(f.Scale, t.Scale)
		}
	}
}

// TypeOf returns the type of a column with the cells so far.
func (f *CellForms) TypeOf(column ListColumn) *Type {
	key := &Key{Lists: []ListColumn{column}, Number: Of(BigInt), Time: Of(Date), HasRounded: f.HasRounded, AreIntegers: !f.HasNonInteger}
	if f.HasDecimal {
		key.Number = DecimalOf(f.Whole+f.Scale, f.Scale)
	}
	if f.HasClock {
		key.Time = Of(Timestamp)
	}
	return &Type{Kind: Varchar, Key: key}
}

// commonCell returns the type of values that are cells of either of two types.
func commonCell(a, b *Type) *Type {
	key := &Key{Lists: slices.Clone(a.Key.Lists), Number: Common(a.Key.Number, b.Key.Number), Time: Common(a.Key.Time, b.Key.Time)}
	key.HasRounded = a.Key.HasRounded || b.Key.HasRounded
	for _, column := range b.Key.Lists {
		if !slices.Contains(key.Lists, column) {
			key.Lists = append(key.Lists, column)
		}
	}
	return &Type{Kind: Varchar, Key: key}
}

// parseCellNumber reads a decimal with an optional exponent. Its type has no more digits than its value needs.
func parseCellNumber(cell string) (Int128, *Type, bool) {
	mantissa, exponent, isScientific := strings.Cut(strings.ToLower(cell), "e")
	x, written, ok := ParseDecimal(mantissa)
	shift, err := strconv.ParseInt(exponent, 10, 8)
	if !ok || isScientific && err != nil {
		return x, nil, false
	}
	_, fraction, _ := strings.Cut(mantissa, ".")
	whole := max(0, written.Precision-written.Scale+int(shift))
	scale := max(0, len(strings.TrimRight(fraction, "0"))-int(shift))
	if whole+scale > MaxPrecision {
		return x, nil, false
	}
	x, _ = x.Rescale(scale + int(shift) - written.Scale)
	return x, DecimalOf(whole+scale, scale), true
}

// ParseCell reads a cell as a value of type to, and never rounds an exact number. beside is the type that asks for that.
func ParseCell(cell string, to, beside *Type) (Value, error) {
	switch {
	case to.IsExact():
		return parseExactCell(cell, to, beside)
	case to.IsTime():
		return parseTimeCell(cell, to)
	default:
		return Parse(cell, to)
	}
}

func badCell(cell, format string, args ...any) (Value, error) {
	return Value{}, fault.New(fault.ErrValue, "'%s' %s", fault.Shorten(cell), fmt.Sprintf(format, args...))
}

const roundedCell = "may have been rounded by a spreadsheet; format its column as text, and fill it in again"

var spreadsheetExponent = lazy.Regexp(`^-?\d([.,]\d+)?[eE]\+\d{2,3}$`)

// IsRoundedCell reports whether a cell is spelled as a spreadsheet shortens a long number, such as 1.23457E+11.
func IsRoundedCell(cell string) bool {
	return strings.Contains(cell, "+") && spreadsheetExponent().MatchString(cell)
}

// CheckTextCell fails for a cell that cannot be the text that was typed.
func CheckTextCell(cell string) (err error) {
	if IsRoundedCell(cell) {
		_, err = badCell(cell, roundedCell+"; if it is meant as it stands, read it with TRY_CAST(column AS varchar)")
	}
	return err
}

func parseExactCell(cell string, to, beside *Type) (Value, error) {
	if to.Kind == BigInt {
		if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
			return Value{Int: n}, nil
		}
	}
	x, t, ok := parseCellNumber(cell)
	if !ok {
		return badCell(cell, "is not a number")
	}
	if beside.Scale == 0 && t.Scale == 0 && strings.ContainsAny(cell, "eE") {
		return badCell(cell, roundedCell)
	}
	x, fits := x.Rescale(to.Scale - t.Scale)
	n, isSmall := x.Int64()
	switch {
	case to.Kind == BigInt && t.Scale > 0:
		return badCell(cell, "is not a whole number")
	case to.Kind == BigInt && isSmall:
		return Value{Int: n}, nil
	case to.Kind == Decimal && fits && t.Scale <= to.Scale && x.HasDigits(to.Precision):
		return Value{Wide: x}, nil
	default:
		return badCell(cell, "is out of the range of %s", to)
	}
}

func parseTimeCell(cell string, to *Type) (Value, error) {
	v, err := Parse(withDashes(cell), to)
	if err != nil {
		return badCell(cell, "is not a %s with the year first; read another form with date_parse, as in date_parse(column, '%%d.%%m.%%Y')", to.Kind)
	}
	return v, nil
}

// withDashes respells a date that starts with its year, such as 2024/02/29, 2024.02.29 or 20240229.
func withDashes(cell string) string {
	const year = len("2024")
	switch {
	case len(cell) == len("20240229") && AllDigits(cell):
		return cell[:year] + "-" + cell[year:year+2] + "-" + cell[year+2:]
	case len(cell) > year && (cell[year] == '/' || cell[year] == '.'):
		return strings.Replace(cell, cell[year:year+1], "-", 2)
	default:
		return cell
	}
}
