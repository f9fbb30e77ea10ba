package orc

import (
	"errors"

	"github.com/minisql/minisql/internal/format"
)

// Format is Apache ORC.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "ORC" }

// Extensions implements format.Format.
func (Format) Extensions() []string { return []string{".orc"} }

// Noun implements format.Columnar.
func (Format) Noun() string { return "an ORC file" }

// Magics implements format.Columnar.
func (Format) Magics() []string { return []string{magic} }

// IsEnd implements format.Columnar. The last byte is the length of the postscript, which ends in the magic.
func (Format) IsEnd(last []byte) bool { return string(last[:len(magic)]) == magic }

// SchemaPrefix implements format.Columnar.
func (Format) SchemaPrefix() string { return "" }

// ParseSchema implements format.Columnar.
func (Format) ParseSchema(encoded string) (*format.Schema, error) { return ParseSchema(encoded) }

// ReadTail implements format.Columnar.
func (Format) ReadTail(file format.File, size int64) (*format.Tail, error) {
	t, err := ReadTail(file, size)
	if errors.Is(err, ErrNotORC) {
		return nil, format.ErrUnknown()
	}
	if err != nil {
		return nil, err
	}
	return &format.Tail{EncodedSchema: t.EncodedSchema, Stripes: t.Stripes, Stride: t.Stride, Contents: t}, nil
}

// The types that both formats share.
type (
	Column     = format.Column
	Schema     = format.Schema
	StripeInfo = format.StripeInfo
)

// OpenStripe implements format.Contents.
func (t *Tail) OpenStripe(source format.File, number int, done format.Stripe) (format.Stripe, error) {
	s, isOurs := done.(*Stripe)
	if !isOurs {
		s = new(Stripe)
	}
	return s, s.Open(source, t, number)
}

// Reader implements format.Stripe.
func (s *Stripe) Reader(c *Column, room *format.Room) (format.ColumnReader, error) {
	r, err := s.Column(c)
	if err != nil {
		return nil, err
	}
	r.Within(room)
	return r, nil
}
