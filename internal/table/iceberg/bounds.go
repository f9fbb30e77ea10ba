package iceberg

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table/projection"
)

// Bounds returns what its manifest says of a column, or of a field within one, in a file.
// A manifest does not say which writer its bounds came from, so those that can be true are trusted, as by every reader.
func (t *loadedTable) Bounds(f *dataFile, column int, fields []string) prune.Bounds {
	return t.boundsOf(f.entry, t.root.children[column].below(fields), len(fields) > 0)
}

func (t *loadedTable) boundsOf(f *entry, of *field, isInStruct bool) prune.Bounds {
	if of == nil || of.sqlType.Kind == types.Unknown || of.sqlType.Layout() == types.Nested {
		return prune.Bounds{}
	}
	value, isConstant := f.partition.identityValue(of.id)
	if isConstant {
		return projection.ConstantBounds(of.sqlType, value, isInStruct)
	}
	recorded := f.recordedRange(of)
	nulls, isCounted := f.nulls.of(of.id)
	// If a part of what is recorded cannot be true, none of it is trusted.
	if !isPossible(recorded) || isCounted && (nulls < 0 || nulls > f.Rows || nulls == f.Rows && recorded.Type != nil) {
		return prune.Bounds{}
	}
	bounds := f.asRead(recorded, of)
	// The timestamps of imported files may have been measured in another zone than they are read in.
	mayBeShifted := of.sqlType.Kind == types.Timestamp && t.metadata.mapping != nil
	if mayBeShifted {
		bounds = prune.Bounds{}
	}
	if bounds.Type == nil {
		bounds = f.partition.periodOf(of)
	}
	if bounds.Type == nil {
		bounds = f.partition.truncatedRange(of)
	}
	if !mayBeShifted {
		bounds.Sieve = f.partition.bucketOf(of)
	}
	// Writers disagree on whether a field of a NULL struct counts.
	if isCounted && !isInStruct {
		bounds.NoNulls, bounds.OnlyNulls = nulls == 0, nulls == f.Rows && nulls > 0
	}
	return bounds
}

func (e *entry) recordedRange(f *field) prune.Bounds {
	lower, hasLower := e.lower.of(f.id)
	upper, hasUpper := e.upper.of(f.id)
	// Java has ordered UUIDs as signed numbers.
	if !hasLower || !hasUpper || f.typeName == uuidType {
		return prune.Bounds{}
	}
	low, lowFits := f.bound(lower)
	high, highFits := f.bound(upper)
	if !lowFits || !highFits {
		return prune.Bounds{}
	}
	return prune.Bounds{Type: f.sqlType, Min: low, Max: high}
}

func isPossible(b prune.Bounds) bool {
	return b.Type == nil || types.Compare(b.Type, b.Min, b.Max) <= 0 && b.Type.Holds(b.Min.Int) && b.Type.Holds(b.Max.Int)
}

// asRead turns a field's recorded range into one that is sure to hold its values as they are read.
func (e *entry) asRead(recorded prune.Bounds, f *field) prune.Bounds {
	t, low, high := f.sqlType, recorded.Min, recorded.Max
	if recorded.Type == nil {
		return recorded
	}
	isSound := true
	switch t.Kind {
	case types.Real, types.Double:
		nans, isCounted := e.nans.of(f.id)
		isSound = isCounted && nans == 0 && !math.IsNaN(high.Float)
	case types.Date: // a file may be in the Julian calendar
		isSound = low.Int >= types.GregorianStart
	case types.Timestamp:
		isSound = low.Wide.Hi >= types.GregorianStart*types.SecondsPerDay
		// The statistics of ORC, which writers copy, are in milliseconds.
		low.Wide = types.FromTime(low.Wide.Time().Add(-time.Millisecond))
		high.Wide = types.FromTime(high.Wide.Time().Add(time.Millisecond))
		// ORC reads a time in the last second of 1969 back a second later.
		if high.Wide.Hi == -1 || high.Wide.Hi == 0 {
			high.Wide = types.Time(1, 0)
		}
	default:
	}
	if !isSound {
		return prune.Bounds{}
	}
	return prune.Bounds{Type: t, Min: low, Max: high}
}

// periodOf returns the year, month, day or hour that the partition confines a field to.
func (p *partition) periodOf(f *field) prune.Bounds {
	for i, by := range p.fields {
		n := int(p.values[i].Int)
		// Early writers rounded times before 1970 up.
		if by.SourceID != f.id || n <= 0 || !f.sqlType.IsTime() {
			continue
		}
		start, isPeriod := startOfPeriod(by.Transform, n)
		if !isPeriod {
			continue
		}
		next, _ := startOfPeriod(by.Transform, n+1)
		last := next.Add(-time.Nanosecond)
		if f.sqlType.Kind == types.Date {
			return prune.Bounds{Type: f.sqlType, Min: types.Value{Int: types.Day(start)}, Max: types.Value{Int: types.Day(last)}}
		}
		return prune.Bounds{Type: f.sqlType, Min: types.Value{Wide: types.FromTime(start)}, Max: types.Value{Wide: types.FromTime(last)}}
	}
	return prune.Bounds{}
}

func startOfPeriod(transform string, n int) (_ time.Time, isPeriod bool) {
	epoch := time.Unix(0, 0).UTC()
	switch transform {
	case "year":
		return epoch.AddDate(n, 0, 0), true
	case "month":
		return epoch.AddDate(0, n, 0), true
	case "day":
		return epoch.AddDate(0, 0, n), true
	case "hour":
		return time.Unix(int64(n)*3600, 0).UTC(), true
	default:
		return epoch, false
	}
}

// bound is singleValue for a field, which alone says what a timestamp counts.
func (f *field) bound(stored string) (_ types.Value, fits bool) {
	if f.sqlType.Kind != types.Timestamp {
		return singleValue(stored, f.sqlType)
	}
	const dateBytes = 4
	number, fits := singleValue(stored, types.Of(types.BigInt))
	if len(stored) == dateBytes {
		return types.Value{Wide: midnight(number.Int)}, !f.sqlType.Instant
	}
	return types.Value{Wide: f.timestamp(number.Int)}, fits
}

// singleValue reads Iceberg's binary form of a value. One from before a type was promoted is shorter.
func singleValue(stored string, t *types.Type) (_ types.Value, fits bool) {
	if t.Layout() == types.Bytes {
		return types.Value{Text: stored}, true
	}
	data := []byte(stored)
	isWhole := t.IsInteger() || t.Kind == types.Date
	switch {
	case t.Kind == types.Decimal && len(data) > 0:
		wide, fits := types.FromBigEndian(data)
		return types.Value{Wide: wide}, fits
	case t.Kind == types.Boolean && len(data) == 1:
		return types.Value{Int: types.Bool(data[0] != 0)}, true
	case isWhole && len(data) == 4:
		return types.Value{Int: int64(int32(binary.LittleEndian.Uint32(data)))}, true
	case isWhole && len(data) == 8:
		return types.Value{Int: int64(binary.LittleEndian.Uint64(data))}, true
	case t.IsFloat() && len(data) == 4:
		return types.Value{Float: float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))}, true
	case t.IsFloat() && len(data) == 8:
		return types.Value{Float: math.Float64frombits(binary.LittleEndian.Uint64(data))}, true
	default:
		return types.Value{}, false
	}
}
