package orc

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestFilesThatAreRefused(t *testing.T) {
	changed := func(footer, script msg) []byte {
		file := oneColumn(types.Of(types.BigInt), 1, 2)
		file.Footer, file.Postscript = footer, script
		return file.Bytes()
	}
	formatTwo := bytes.Replace(changed(nil, nil), msg{}.Bytes(4, []byte{0, 11}), msg{}.Bytes(4, []byte{2, 0}), 1)
	for _, test := range []struct {
		file  []byte
		kind  error
		words string
	}{
		{[]byte("OR"), fault.ErrCorrupt, "not an ORC file"},
		{[]byte("id,name\n1,Monkey\n"), fault.ErrCorrupt, "not an ORC file"},
		{make([]byte, 1000), fault.ErrCorrupt, "not an ORC file"},
		{changed(nil, nil)[:40], fault.ErrCorrupt, "cut short"},
		{formatTwo, fault.ErrUnsupported, "format version 2.0"},
		{changed(nil, msg{}.Int(2, 7)), fault.ErrUnsupported, "compression kind 7"},
		{changed(nil, msg{}.Int(2, 1).Int(3, 1<<40)), fault.ErrCorrupt, "block size"},
		{changed(nil, msg{}.Int(1, maxTailSize+1)), fault.ErrLimit, "256 MiB"},
		{changed(nil, msg{}.Int(5, -1)), fault.ErrLimit, "256 MiB"},
		{changed(msg{}.Bytes(footerTypes, make([]byte, maxSchemaSize)), nil), fault.ErrLimit, "schema"},
		{changed(nil, msg{}.Int(1, 5000)), fault.ErrCorrupt, "longer than the file"},
		{changed(msg{}.Int(6, 3), nil), fault.ErrCorrupt, "counts 3 rows"},
		{changed(msg{}.Bytes(3, msg{}.Int(1, 3).Int(4, 1)), nil), fault.ErrCorrupt, "overlaps"},
	} {
		_, err := readAll(test.file)
		expectError(t, err, test.kind, test.words)
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	for _, name := range []string{"orc/small.orc", "orc/zone_sydney.orc"} {
		data := fixture(t, name)
		for size := range data {
			if _, err := readAll(data[:size]); err == nil {
				t.Errorf("%s is read when cut to %d bytes", name, size)
			}
		}
	}
}

func TestMetadataThatExpandsPastTheLimit(t *testing.T) {
	t.Parallel()
	// A frame of 64 blocks, each a run of 128 KiB.
	frame := fromHex("28b52ffd a0 00008000" + strings.Repeat("020010 00", 63) + "030010 00")
	_, err := compression{codecZstd, maxBlockSize}.expandAll(slices.Repeat(chunk(frame, false), 1000))
	expectError(t, err, fault.ErrLimit, "256 MiB")
}

func TestEncryptedColumnsAreRefusedAndOthersRead(t *testing.T) {
	number := types.Of(types.BigInt)
	secret := &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "pin", Type: number}}}
	f := mustOpen(t, orctest.File{
		Columns: []types.Field{{Name: "id", Type: number}, {Name: "secret", Type: secret}},
		Rows:    [][]any{{7, []any{0}}},
		Footer:  msg{}.Bytes(footerEncryption, msg{}.Bytes(3, msg{}.Int(1, 2))),
	}.Bytes())
	f.expect(t, f.column("id"), 1, nil, []string{"7"})
	for _, c := range []*Column{f.root, f.column("secret"), f.column("secret.pin")} {
		_, err := f.read(c, 1, nil)
		expectError(t, err, fault.ErrUnsupported, "encrypted")
	}
}

func TestLimitOfTypeDepth(t *testing.T) {
	typ, value := types.Of(types.BigInt), any(1)
	for range maxTypeDepth - 1 {
		typ, value = types.ListOf(typ), []any{value}
	}
	f := mustOpen(t, oneColumn(typ, value).Bytes())
	f.expect(t, f.column("x"), 1, nil, []string{strings.Repeat("[", 99) + "1" + strings.Repeat("]", 99)})
	_, err := readAll(oneColumn(types.ListOf(typ)).Bytes())
	expectError(t, err, fault.ErrLimit, "100 levels")
}

// Lists of structs without fields take no bytes, so nothing but the limit stops them.
func TestLimitOfElements(t *testing.T) {
	_, err := readAll(oneColumn(types.ListOf(&types.Type{Kind: types.Struct}), types.Value{Int: 1 << 30}).Bytes())
	expectError(t, err, fault.ErrLimit, "lists or maps")
}

func TestForgedLengths(t *testing.T) {
	for length, words := range map[int64]string{1 << 30: "ends too early", 1 << 31: "too large", -1: "negative"} {
		_, err := readAll(oneColumn(types.ListOf(types.Of(types.BigInt)), types.Value{Int: length}).Bytes())
		expectError(t, err, fault.ErrCorrupt, words)
	}
}

func TestSchemas(t *testing.T) {
	kind := func(kind int) msg { return msg{}.Int(1, kind) }
	parse := func(nodes ...msg) (*Schema, error) {
		var encoded msg
		for _, node := range nodes {
			encoded = encoded.Bytes(footerTypes, node)
		}
		return ParseSchema(string(encoded))
	}
	for want, node := range map[string]msg{
		"decimal(38,10)":           kind(14),
		"decimal(5,0)":             kind(14).Int(5, 5),
		"varchar":                  kind(kindString).Int(4, 256),
		"bigint":                   kind(4).Int(4, 256).Int(5, 38).Int(6, 10),
		"timestamp with time zone": kind(kindTimestampInstant),
	} {
		if schema, err := parse(node); err != nil || schema.Root.Type.String() != want {
			t.Errorf("got %v and %v, want %s", schema, err, want)
		}
	}
	for _, test := range []struct {
		nodes []msg
		kind  error
		words string
	}{
		{nil, fault.ErrCorrupt, "lacks a type"},
		{[]msg{kind(10).Int(2, 1)}, fault.ErrCorrupt, "lacks a type"},
		{[]msg{kind(10).Int(2, 0)}, fault.ErrCorrupt, "tree"},
		{[]msg{kind(11).Int(2, 1), kind(4)}, fault.ErrCorrupt, "map"},
		{[]msg{kind(12).Int(2, 1), kind(4)}, fault.ErrCorrupt, "row"},
		{[]msg{kind(14).Int(5, 39)}, fault.ErrCorrupt, "decimal"},
		{[]msg{kind(4).Bytes(2, make([]byte, 8*maxColumns+1))}, fault.ErrCorrupt, "cannot be parsed"},
		{[]msg{kind(19)}, fault.ErrUnsupported, "geometry"},
	} {
		_, err := parse(test.nodes...)
		expectError(t, err, test.kind, test.words)
	}
}

func TestOnlyAStructMayHaveAnUnknownEncoding(t *testing.T) {
	person := &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "id", Type: types.Of(types.BigInt)}}}
	file := oneColumn(person, []any{7}, nil)
	invalid := msg{}.Int(1, -1)
	file.ColumnEncoding = map[int]msg{0: invalid, 1: invalid}
	f := mustOpen(t, file.Bytes())
	f.expect(t, f.root, 2, nil, []string{`{"x":{"id":7}}`, `{"x":null}`})

	file.ColumnEncoding[2] = invalid
	_, err := readAll(file.Bytes())
	expectError(t, err, fault.ErrCorrupt, "bigint has an unknown encoding")
}
