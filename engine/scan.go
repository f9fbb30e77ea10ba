package engine

import (
	"database/sql"
	"errors"
	"reflect"
	"strconv"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Scan copies the current row to dest, which has a pointer for each column.
//
// A pointer to any, or a [sql.Scanner], is given nil, a bool, an int64, a float64, a string, a
// []byte or a [time.Time]. That is in UTC, except that a timestamp with time zone is in its own zone.
// Decimals and intervals are strings, and nested values are JSON.
// Other targets are converted as in database/sql, where that loses nothing; NULL needs a pointer
// to a pointer. Any value fits a string: a varbinary as its bytes, the others as their text.
//
// A [sql.RawBytes] gets any value as the command line prints it, so a varbinary in hexadecimal.
// It is nil for NULL, needs no allocation, and is valid until the next call of Next or Scan.
func (r *Rows) Scan(dest ...any) (err error) {
	defer fault.Recover(&err)
	switch {
	case r.ended || r.row < 0:
		return fault.New(ErrInvalid, "Scan needs a call of Next that returned true")
	case len(dest) != len(r.columns):
		return fault.New(ErrInvalid, "Scan needs %d destinations, not %d", len(r.columns), len(dest))
	}
	r.texts = r.texts[:0]
	if r.texts == nil {
		r.texts = make([]byte, 0, 256)
	}
	r.lending.Lock()
	defer r.lending.Unlock()
	for i, target := range dest {
		v := r.lent.Columns[i]
		if raw, ok := target.(*sql.RawBytes); ok {
			*raw = nil
			if !v.IsNull(r.row) {
				start := len(r.texts)
				r.texts = v.AppendText(r.texts, r.row)
				*raw = r.texts[start:len(r.texts):len(r.texts)]
			}
		} else if err := assign(target, v, r.row); err != nil {
			return fault.New(ErrValue, "cannot scan the column %q into %T: %w", r.columns[i].Name, target, err)
		}
	}
	return nil
}

// goValue returns a row as one of the types of database/sql/driver.Value.
func goValue(v *vector.Vector, row int) any {
	switch t := v.Type; {
	case v.IsNull(row):
		return nil
	case t.Kind == types.Boolean:
		return v.Ints[row] != 0
	case t.IsInteger():
		return v.Ints[row]
	case t.IsFloat():
		return v.Floats[row]
	case t.Kind == types.Date:
		return types.Midnight(v.Ints[row])
	case t.Kind == types.Timestamp:
		return v.Wides[row].ZonedTime()
	case t.Kind == types.Binary:
		return append([]byte{}, v.Bytes(row)...)
	default:
		return string(v.AppendText(nil, row))
	}
}

func assign(target any, v *vector.Vector, row int) error {
	if scanner, ok := target.(sql.Scanner); ok {
		return scanner.Scan(goValue(v, row))
	}
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return errors.New("it is not a pointer to a variable")
	}
	place, value := pointer.Elem(), goValue(v, row)
	switch kind := place.Kind(); {
	case value == nil && (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice):
		place.SetZero()
	case value == nil:
		return errors.New("the value is NULL; use a pointer to a pointer, or a sql.Null")
	case reflect.TypeOf(value).AssignableTo(place.Type()):
		place.Set(reflect.ValueOf(value))
	case kind == reflect.Pointer:
		place.Set(reflect.New(place.Type().Elem()))
		return assign(place.Interface(), v, row)
	case v.Type.Kind == types.Binary:
		return assignText(place, string(v.Bytes(row)))
	case v.Type.IsFloat() && place.CanFloat() && !place.OverflowFloat(v.Floats[row]):
		place.SetFloat(v.Floats[row])
	case v.Type.IsFloat() && (place.CanInt() || place.CanUint()):
		return assignText(place, strconv.FormatFloat(v.Floats[row], 'f', -1, 64))
	default:
		return assignText(place, string(v.AppendText(nil, row)))
	}
	return nil
}

func assignText(place reflect.Value, text string) (err error) {
	var parsed any
	switch t := place.Type(); {
	case t.Kind() == reflect.String, t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		parsed = text
	case t.Kind() == reflect.Bool:
		parsed, err = strconv.ParseBool(text)
	case place.CanInt():
		parsed, err = strconv.ParseInt(text, 10, t.Bits())
	case place.CanUint():
		parsed, err = strconv.ParseUint(text, 10, t.Bits())
	case place.CanFloat():
		parsed, err = strconv.ParseFloat(text, t.Bits())
	default:
		err = errors.New("there is no such conversion")
	}
	if err == nil {
		place.Set(reflect.ValueOf(parsed).Convert(place.Type()))
	}
	return err
}
