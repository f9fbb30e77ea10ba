package orc

import "github.com/minisql/minisql/internal/format"

// The types that both formats share.
type (
	Column     = format.Column
	Schema     = format.Schema
	StripeInfo = format.StripeInfo
	Source     = format.File
)

// AsFormat returns the tail as the other packages know it.
func (t *Tail) AsFormat() *format.Tail {
	return &format.Tail{EncodedSchema: t.EncodedSchema, Stripes: t.Stripes, Stride: t.Stride, Contents: t}
}

// OpenStripe implements format.Contents.
func (t *Tail) OpenStripe(source Source, number int, done format.Stripe) (format.Stripe, error) {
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
