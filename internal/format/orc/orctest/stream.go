package orctest

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minisql/minisql/internal/data/types"
)

const (
	streamPresent    = 0
	streamData       = 1
	streamLength     = 2
	streamDictionary = 3
	streamSecondary  = 5

	encodingDirect     = 0
	encodingDictionary = 1

	runLength = 128
)

type stream struct {
	kind     int
	bytes    []byte
	position func(value int) []int // for the row index; nil for a stream that is read whole
}

// streams returns a column's streams in the order of their positions, and its encoding.
func (c column) streams(useDictionary bool) (streams []stream, encoding Message) {
	all := slices.Concat(c.groups...)
	values := withoutNulls(all)
	if len(values) < len(all) {
		streams = append(streams, bitStream(streamPresent, all, func(v types.Value) bool { return !v.Null }))
	}
	if !useDictionary || !c.typ.IsText() {
		return append(streams, valueStreams(c.typ, values)...), Message{}.Int(1, encodingDirect)
	}
	coded, entries := dictionaryStreams(c.typ, values)
	return append(streams, coded...), Message{}.Int(1, encodingDictionary).Int(2, entries)
}

func dictionaryStreams(t *types.Type, values []types.Value) (streams []stream, size int) {
	byText := func(a, b types.Value) int { return strings.Compare(a.Text, b.Text) }
	entries := slices.Compact(slices.SortedFunc(slices.Values(values), byText))
	codes := literalRuns(streamData, values, 10, func(dst []byte, v types.Value) []byte {
		code, _ := slices.BinarySearchFunc(entries, v, byText)
		return appendPadded(dst, uint64(code))
	})
	plain := valueStreams(t, entries)
	texts := stream{kind: streamDictionary, bytes: plain[0].bytes}
	lengths := stream{kind: streamLength, bytes: plain[1].bytes}
	return []stream{codes, texts, lengths}, len(entries)
}

func valueStreams(t *types.Type, values []types.Value) []stream {
	raw := func(encode func([]byte, types.Value) []byte) stream {
		var bytes []byte
		starts := []int{0}
		for _, v := range values {
			bytes = encode(bytes, v)
			starts = append(starts, len(bytes))
		}
		return stream{streamData, bytes, func(value int) []int { return []int{starts[value]} }}
	}
	unsigned := func(kind int, number func(types.Value) uint64) stream {
		return literalRuns(kind, values, 10, func(dst []byte, v types.Value) []byte { return appendPadded(dst, number(v)) })
	}
	signed := func(kind int, number func(types.Value) int64) stream {
		return unsigned(kind, func(v types.Value) uint64 { return protowire.EncodeZigZag(number(v)) })
	}
	switch t.Kind {
	case types.Struct:
		return nil
	case types.List:
		return []stream{unsigned(streamLength, func(v types.Value) uint64 { return uint64(v.Int) })}
	case types.Boolean:
		return []stream{bitStream(streamData, values, func(v types.Value) bool { return v.Int != 0 })}
	case types.TinyInt:
		return []stream{literalRuns(streamData, values, 1, func(dst []byte, v types.Value) []byte {
			return append(dst, byte(v.Int))
		})}
	case types.Real:
		return []stream{raw(func(dst []byte, v types.Value) []byte {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Float)))
		})}
	case types.Double:
		return []stream{raw(func(dst []byte, v types.Value) []byte {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Float))
		})}
	case types.Decimal:
		return []stream{raw(appendDecimal), signed(streamSecondary, func(types.Value) int64 { return int64(t.Scale) })}
	case types.Timestamp:
		return []stream{
			signed(streamData, storedSeconds), unsigned(streamSecondary, func(v types.Value) uint64 { return v.Wide.Lo << 3 }),
		}
	case types.Varchar, types.Char, types.Binary:
		return []stream{
			raw(func(dst []byte, v types.Value) []byte { return append(dst, padded(t, v.Text)...) }),
			unsigned(streamLength, func(v types.Value) uint64 { return uint64(len(padded(t, v.Text))) }),
		}
	default:
		return []stream{signed(streamData, func(v types.Value) int64 { return v.Int })}
	}
}

func literalRuns[T any](kind int, values []T, width int, encode func([]byte, T) []byte) stream {
	var bytes []byte
	for run := range slices.Chunk(values, runLength) {
		bytes = append(bytes, byte(-len(run)))
		for _, value := range run {
			bytes = encode(bytes, value)
		}
	}
	return stream{kind, bytes, func(value int) []int {
		return []int{value / runLength * (1 + runLength*width), value % runLength}
	}}
}

func bitStream(kind int, values []types.Value, bit func(types.Value) bool) stream {
	packed := make([]byte, (len(values)+7)/8)
	for i, v := range values {
		if bit(v) {
			packed[i/8] |= 0x80 >> (i % 8)
		}
	}
	runs := literalRuns(kind, packed, 1, func(dst []byte, b byte) []byte { return append(dst, b) })
	return stream{kind, runs.bytes, func(value int) []int { return append(runs.position(value/8), value%8) }}
}

func padded(t *types.Type, text string) string {
	if t.Kind != types.Char {
		return text
	}
	return text + strings.Repeat(" ", max(0, t.Length-utf8.RuneCountInString(text)))
}

// appendDecimal appends a zigzag varint that is wide enough for 38 digits.
func appendDecimal(dst []byte, v types.Value) []byte {
	zigzag := new(big.Int).Lsh(v.Wide.Big(), 1)
	if zigzag.Sign() < 0 {
		zigzag.Not(zigzag)
	}
	for range 18 {
		dst = append(dst, byte(zigzag.Uint64())|0x80)
		zigzag.Rsh(zigzag, 7)
	}
	return append(dst, byte(zigzag.Uint64()))
}

// storedSeconds counts from 2015. Like ORC's writers, it rounds an instant before 1970 towards zero.
func storedSeconds(v types.Value) int64 {
	const year2015 = 1420070400
	return v.Wide.Hi - year2015 + types.Bool(v.Wide.Hi < 0 && v.Wide.Lo > 999_999)
}
