package orc

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

type timestampDecoder struct {
	seconds, nanos *intDecoder
	zone           *writerZone
	julian         bool
	roundedFrom    int64 // see writer.roundsFrom
	scratch        []int64
}

func (b builder) timestamps(c *Column) (decoder, error) {
	if c.Micros {
		return &microsDecoder{ints: b.ints(streamData, true)}, nil
	}
	name := b.stripe.zoneName
	if c.Type.Instant || name == "" {
		name = "UTC"
	}
	z, err := loadZone(name)
	return &timestampDecoder{
		seconds:     b.ints(streamData, true),
		nanos:       b.ints(streamSecondary, false),
		zone:        z,
		julian:      b.stripe.tail.isJulian(c),
		roundedFrom: b.stripe.tail.writer.roundsFrom(c.Type),
	}, err
}

// nanoScales undoes the removal of trailing zeros, which the low three bits count.
var nanoScales = [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

func (d *timestampDecoder) read(v *vector.Vector, n int) {
	start := v.Extend(n)
	d.scratch = vector.Resize(d.scratch, 2*n)
	d.seconds.read(d.scratch[:n])
	d.nanos.read(d.scratch[n:])
	for i, stored := range d.scratch[n:] {
		seconds, nanos := d.scratch[i]+d.zone.epoch, (stored>>3)*nanoScales[stored&7]
		if seconds < 0 && nanos >= d.roundedFrom {
			seconds--
		}
		seconds += d.zone.offset(seconds)
		if d.julian && seconds < types.GregorianStart*types.SecondsPerDay {
			day := types.FloorDiv(seconds, types.SecondsPerDay)
			seconds += (types.FromJulian(day) - day) * types.SecondsPerDay
		}
		v.Wides[start+i] = types.Time(seconds, nanos)
	}
}

func (d *timestampDecoder) skip(n int) {
	d.seconds.skip(n)
	d.nanos.skip(n)
}

// microsDecoder reads Spark's timestamp_ntz: a wall clock in microseconds since 1970, always Gregorian.
type microsDecoder struct {
	ints    *intDecoder
	scratch []int64
}

func (d *microsDecoder) read(v *vector.Vector, n int) {
	start := v.Extend(n)
	d.scratch = vector.Resize(d.scratch, n)
	d.ints.read(d.scratch)
	for i, micros := range d.scratch {
		v.Wides[start+i] = types.FromMicros(micros)
	}
}

func (d *microsDecoder) skip(n int) { d.ints.skip(n) }

// intervalDecoder reads Spark's intervals of days to seconds. They are in microseconds, and ours in milliseconds.
type intervalDecoder struct{ ints *intDecoder }

func (d intervalDecoder) read(v *vector.Vector, n int) {
	values := extendInts(v, n)
	d.ints.read(values)
	for i, micros := range values {
		if micros%1000 != 0 {
			d.ints.in.fail(fault.New(fault.ErrUnsupported,
				"an interval of %d microseconds is not supported: intervals hold whole milliseconds", micros))
			return
		}
		values[i] = micros / 1000
	}
}

func (d intervalDecoder) skip(n int) { d.ints.skip(n) }
