package types

import "slices"

// Common returns the type in which an expression combines a and b, by Trino's rules, or nil.
func Common(a, b *Type) *Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	if a.Kind == Unknown {
		return b
	}
	if a.IsCell() && b.IsCell() && a.Key != b.Key {
		return commonCell(a, b)
	}
	if !a.Key.readsLike(b.Key) {
		a, b = a.WithoutKey(), b.WithoutKey()
	}
	switch {
	case a.Equal(b) && a.Digits == b.Digits && a.Subtype == b.Subtype:
		return a
	case a.IsExact() && b.Kind == Decimal:
		a = a.AsDecimal()
		scale := max(a.Scale, b.Scale)
		return DecimalOf(max(a.Precision-a.Scale, b.Precision-b.Scale)+scale, scale)
	case a.IsNumber() && b.IsNumber():
		return b
	case a.IsTime() && !a.Instant && b.Parameter, a.Parameter && b.IsTime() && !b.Instant:
		return Of(Timestamp)
	case a.IsTime() && b.IsTime():
		return &Type{Kind: Timestamp, Instant: a.Instant || b.Instant}
	case a.IsText() && b.Kind == Char:
		return &Type{Kind: Char, Length: longer(a, b)}
	case a.IsText() && b.IsText():
		return &Type{Kind: Varchar, Length: longer(a, b)}
	case a.Kind == b.Kind && a.Layout() == Nested && a.Kind != Union && (a.Kind != Struct || slices.Equal(Names(a.Fields), Names(b.Fields))):
		return commonParts(a, b)
	}
	return nil
}

func commonParts(a, b *Type) *Type {
	fields := slices.Clone(a.Fields)
	for i := range fields {
		fields[i].Type = Common(a.Fields[i].Type, b.Fields[i].Type)
		if fields[i].Type == nil {
			return nil
		}
	}
	return &Type{Kind: a.Kind, Fields: fields}
}

func longer(a, b *Type) int {
	if a.Length == 0 || b.Length == 0 {
		return 0
	}
	return max(a.Length, b.Length)
}

// Widen returns the type of a column that is a in one file and b in another, or nil.
// It differs from Common where that would lose data: text stays varchar, and a real beside
// an exact number becomes a double.
func Widen(a, b *Type) *Type {
	switch {
	case a.Equal(b):
		return a
	case a.IsText() && b.IsText() && a.Kind != b.Kind:
		return &Type{Kind: Varchar, Length: longer(a, b)}
	case a.IsNumber() && b.IsNumber() && (a.IsFloat() || b.IsFloat()):
		return Of(Double)
	case a.Layout() != Nested:
		return Common(a, b)
	case a.Kind != b.Kind || a.Kind != Struct && len(a.Fields) != len(b.Fields):
		return nil
	}
	fields := slices.Clone(a.Fields)
	for at, field := range b.Fields {
		if a.Kind == Struct {
			at = FindField(a.Fields, field.Name)
		}
		if at < 0 {
			fields = append(fields, field)
		} else if fields[at].Type = Widen(fields[at].Type, field.Type); fields[at].Type == nil {
			return nil
		}
	}
	return &Type{Kind: a.Kind, Fields: fields}
}
