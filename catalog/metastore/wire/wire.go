// Package wire reads and writes Thrift's structs by the numbers of their fields.
//
// It stands in for the code that Thrift generates from the metastore's IDL, which takes half a minute and 1 GB to compile.
package wire

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// Struct has the fields that are set. Each is a bool, an int16, an int32, an int64, a string (also for binary),
// a Struct, a slice of one of the last four (also for a set), or a map[string]string.
type Struct map[int16]any

// Get returns a field, or the zero value if s has none of that type.
func Get[T any](s Struct, field int16) T {
	value, _ := s[field].(T)
	return value
}

// Shape names the fields that are wanted of a struct, or of each in a list. The nil Shape wants all.
type Shape map[int16]Shape

// mostDepth keeps a peer from filling the stack.
const mostDepth = 32

// Read reads a struct. It skips the fields that are not wanted, and those of a type that a Struct cannot hold.
// Its memory grows with the bytes that arrive, never with a length that the peer claims.
func Read(ctx context.Context, from thrift.TProtocol, wanted Shape) (Struct, error) {
	return reader{from, mostDepth}.readStruct(ctx, wanted)
}

type reader struct {
	thrift.TProtocol
	depthLeft int
}

func (r reader) readStruct(ctx context.Context, wanted Shape) (Struct, error) {
	if r.depthLeft == 0 {
		return nil, thrift.NewTProtocolExceptionWithType(thrift.DEPTH_LIMIT, errors.New("structs are nested too deeply"))
	}
	r.depthLeft--
	fields := Struct{}
	for {
		_, kind, field, err := r.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return fields, err
		}
		if shape, isWanted := wanted[field]; isWanted || wanted == nil {
			fields[field], err = r.readValue(ctx, kind, shape)
		} else {
			err = r.Skip(ctx, kind)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r reader) readValue(ctx context.Context, kind thrift.TType, wanted Shape) (any, error) {
	switch kind {
	case thrift.BOOL:
		return r.ReadBool(ctx)
	case thrift.I16:
		return r.ReadI16(ctx)
	case thrift.I32:
		return r.ReadI32(ctx)
	case thrift.I64:
		return r.ReadI64(ctx)
	case thrift.STRING:
		return r.ReadString(ctx)
	case thrift.STRUCT:
		return r.readStruct(ctx, wanted)
	case thrift.LIST, thrift.SET:
		return r.readList(ctx, wanted)
	case thrift.MAP:
		return r.readMap(ctx)
	default:
		return nil, r.Skip(ctx, kind)
	}
}

func (r reader) readList(ctx context.Context, wanted Shape) (any, error) {
	kind, count, err := r.ReadListBegin(ctx)
	if err != nil {
		return nil, err
	}
	switch kind {
	case thrift.I32:
		return readEach(ctx, count, r.ReadI32)
	case thrift.I64:
		return readEach(ctx, count, r.ReadI64)
	case thrift.STRING:
		return readEach(ctx, count, r.ReadString)
	case thrift.STRUCT:
		return readEach(ctx, count, func(ctx context.Context) (Struct, error) { return r.readStruct(ctx, wanted) })
	default:
		return nil, r.skipEach(ctx, count, kind)
	}
}

func readEach[T any](ctx context.Context, count int, read func(context.Context) (T, error)) ([]T, error) {
	items := make([]T, 0, thrift.PreallocSize(count))
	for range count {
		item, err := read(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (r reader) readMap(ctx context.Context) (any, error) {
	keyKind, valueKind, count, err := r.ReadMapBegin(ctx)
	if err != nil {
		return nil, err
	}
	if keyKind != thrift.STRING || valueKind != thrift.STRING {
		return nil, r.skipEach(ctx, count, keyKind, valueKind)
	}
	texts, err := readEach(ctx, 2*count, r.ReadString)
	entries := make(map[string]string, len(texts)/2)
	for pair := range slices.Chunk(texts, 2) {
		entries[pair[0]] = pair[1]
	}
	return entries, err
}

func (r reader) skipEach(ctx context.Context, count int, kinds ...thrift.TType) error {
	for i := range count * len(kinds) {
		if err := r.Skip(ctx, kinds[i%len(kinds)]); err != nil {
			return err
		}
	}
	return nil
}

// Message returns a call or its answer in Thrift's binary protocol.
func Message(ctx context.Context, method string, kind thrift.TMessageType, sequence int32, body Struct) []byte {
	buffer := thrift.NewTMemoryBuffer()
	to := thrift.NewTBinaryProtocolConf(buffer, nil)
	// Writing to memory cannot fail.
	_ = to.WriteMessageBegin(ctx, method, kind, sequence)
	write(ctx, to, body)
	return buffer.Bytes()
}

func write(ctx context.Context, to thrift.TProtocol, value any) {
	switch value := value.(type) {
	case bool:
		_ = to.WriteBool(ctx, value)
	case int16:
		_ = to.WriteI16(ctx, value)
	case int32:
		_ = to.WriteI32(ctx, value)
	case int64:
		_ = to.WriteI64(ctx, value)
	case string:
		_ = to.WriteString(ctx, value)
	case []int32:
		writeList(ctx, to, value)
	case []int64:
		writeList(ctx, to, value)
	case []string:
		writeList(ctx, to, value)
	case []Struct:
		writeList(ctx, to, value)
	case map[string]string:
		_ = to.WriteMapBegin(ctx, thrift.STRING, thrift.STRING, len(value))
		for key, text := range value {
			write(ctx, to, key)
			write(ctx, to, text)
		}
	case Struct:
		for _, field := range slices.Sorted(maps.Keys(value)) {
			_ = to.WriteFieldBegin(ctx, "", kindOf(value[field]), field)
			write(ctx, to, value[field])
		}
		_ = to.WriteFieldStop(ctx)
	}
}

func writeList[T any](ctx context.Context, to thrift.TProtocol, items []T) {
	var zero T
	_ = to.WriteListBegin(ctx, kindOf(zero), len(items))
	for _, item := range items {
		write(ctx, to, item)
	}
}

func kindOf(value any) thrift.TType {
	switch value.(type) {
	case bool:
		return thrift.BOOL
	case int16:
		return thrift.I16
	case int32:
		return thrift.I32
	case int64:
		return thrift.I64
	case string:
		return thrift.STRING
	case []int32, []int64, []string, []Struct:
		return thrift.LIST
	case map[string]string:
		return thrift.MAP
	case Struct:
		return thrift.STRUCT
	default:
		panic(fmt.Sprintf("a Struct cannot hold a %T", value))
	}
}
