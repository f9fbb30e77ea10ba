package iceberg

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/twmb/murmur3"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

// bucket is the values of a type whose hash leaves one remainder.
type bucket struct {
	of            *types.Type
	number, count int64
	countsNanos   bool
}

// bucketOf returns the bucket that the partition confines a field to, or nil.
func (p *partition) bucketOf(f *field) prune.Sieve {
	// Writers have disagreed on the bytes of a UUID, and a date has another hash than its timestamp.
	if f.typeName == uuidType || f.wasDate {
		return nil
	}
	number, count, found := p.transformed(f, "bucket")
	if !found || number.Int < 0 || number.Int >= count {
		return nil
	}
	return bucket{of: f.sqlType, number: number.Int, count: count, countsNanos: f.countsNanos()}
}

func (b bucket) MayHold(t *types.Type, v types.Value) bool {
	stored, match := types.Narrow(v, t, b.of)
	if match != types.MatchOne {
		return match == types.MatchUnknown
	}
	if b.countsNanos { // which the hash leaves out
		stored.Wide = types.FromMicros(stored.Wide.Time().UnixMicro())
	}
	hash, isCertain := bucketHash(b.of, stored)
	return !isCertain || int64(hash&math.MaxInt32)%b.count == b.number
}

// bucketHash is the hash in Appendix B of the specification. It is not certain if the writer may have come to another.
func bucketHash(t *types.Type, v types.Value) (_ uint32, isCertain bool) {
	switch t.Kind {
	case types.Integer, types.BigInt:
		return hashOfLong(v.Int), true
	case types.Decimal:
		return murmur3.Sum32(shortestBigEndian(v.Wide)), true
	case types.Date: // a file may be in the Julian calendar
		return hashOfLong(v.Int), v.Int >= types.GregorianStart
	case types.Timestamp: // ORC reads a time before 1970 back up to a second later
		return hashOfLong(v.Wide.Time().UnixMicro()), v.Wide.Hi > 0 && v.Wide.Lo%1000 == 0
	case types.Varchar:
		return murmur3.StringSum32(v.Text), !strings.ContainsFunc(v.Text, isHashedUnreliably)
	case types.Binary:
		return murmur3.StringSum32(v.Text), true
	default:
		return 0, false
	}
}

// isHashedUnreliably is true of what is not UTF-8, and of surrogate pairs, which Iceberg's Java library once hashed wrongly.
func isHashedUnreliably(r rune) bool { return r == utf8.RuneError || r > math.MaxUint16 }

func hashOfLong(n int64) uint32 {
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], uint64(n))
	return murmur3.Sum32(data[:])
}

// shortestBigEndian returns two's complement without the leading bytes that only repeat the sign.
func shortestBigEndian(x types.Int128) []byte {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(x.Hi))
	data = binary.BigEndian.AppendUint64(data, x.Lo)
	for len(data) > 1 && int8(data[0]) == int8(data[1])>>7 {
		data = data[1:]
	}
	return data
}
