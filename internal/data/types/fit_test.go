package types

import "testing"

func TestFitAndConform(t *testing.T) {
	cents := func(n int64) Value { return Value{Wide: Wide(n)} }
	for _, c := range []struct {
		stored, declared *Type
		fit              Fit
		value            Value
		want             string // empty if it does not fit
	}{
		{Of(Integer), Of(BigInt), Widened, Value{Int: -7}, "-7"},
		{Of(Integer), DecimalOf(12, 2), Widened, Value{Int: -7}, "-7.00"},
		{Of(Integer), DecimalOf(3, 2), Checked, Value{Int: -10}, ""},
		{Of(BigInt), Of(TinyInt), Checked, Value{Int: -128}, "-128"},
		{Of(BigInt), Of(TinyInt), Checked, Value{Int: 128}, ""},
		{DecimalOf(5, 2), Of(Integer), Converted, cents(700), "7"},
		{DecimalOf(5, 2), DecimalOf(9, 1), Converted, cents(750), "7.5"},
		{DecimalOf(5, 2), DecimalOf(9, 1), Converted, cents(755), ""},
		{Of(Date), Of(Timestamp), Widened, Value{Int: 1}, "1970-01-02 00:00:00"},
		{Of(Varchar), &Type{Kind: Varchar, Length: 1}, Checked, Value{Text: "é"}, "é"},
		{Of(Varchar), &Type{Kind: Char, Length: 1}, Converted, Value{Text: "a  "}, "a"},
	} {
		got := ""
		if value, err := Conform(c.value, c.stored, c.declared); err == nil {
			got = string(AppendText(nil, c.declared, value))
		}
		if fit := FitOf(c.stored, c.declared); fit != c.fit || got != c.want {
			t.Errorf("%+v of %s as %s: got %q with the fit %d", c.value, c.stored, c.declared, got, fit)
		}
	}
}
