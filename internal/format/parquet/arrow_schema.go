package parquet

import (
	"bytes"
	"encoding/base64"
)

// arrowSchema is the property in which Arrow's writers keep the types that they were given.
// It is a message of Arrow's Message.fbs, with a frame, in base64.
const arrowSchema = "ARROW:schema"

// arrowDictionaries says for each top-level column whether its Arrow type was a dictionary. It returns nil if that is not known.
func arrowDictionaries(property []byte) (isDictionary []bool) {
	const messageHeader, schemaFields, fieldDictionary = 2, 1, 4
	data, err := base64.StdEncoding.AppendDecode(nil, property)
	data = bytes.TrimPrefix(data, []byte("\xff\xff\xff\xff"))
	if err != nil || len(data) < offsetSize {
		return nil
	}
	b := flatBuffer{data: data[offsetSize:]} // after its length
	schema := b.follow(b.field(b.follow(0), messageHeader))
	fields := b.follow(b.field(schema, schemaFields))
	for i := range b.number(fields, offsetSize) {
		field := b.follow(fields + offsetSize*(1+i))
		isDictionary = append(isDictionary, b.field(field, fieldDictionary) != absent)
		if b.isBroken {
			return nil
		}
	}
	return isDictionary
}

// flatBuffer walks the tables of a FlatBuffer. A read outside it gives 0, and marks it as broken.
type flatBuffer struct {
	data     []byte
	isBroken bool
}

const (
	offsetSize = 4
	absent     = -1
)

func (b *flatBuffer) number(at, size int64) int64 {
	if at < 0 || at+size > int64(len(b.data)) {
		b.isBroken = true
		return 0
	}
	var padded [8]byte
	copy(padded[:], b.data[at:at+size])
	return int64(littleEndian.Uint64(padded[:]))
}

func (b *flatBuffer) follow(at int64) int64 { return at + b.number(at, offsetSize) }

// field returns where a table has the field with a number. Its vtable has two sizes, and then the place of each.
func (b *flatBuffer) field(table, number int64) int64 {
	const entrySize = 2
	vtable := table - int64(int32(b.number(table, offsetSize)))
	entry := entrySize * (2 + number)
	if entry >= b.number(vtable, entrySize) {
		return absent
	}
	place := b.number(vtable+entry, entrySize)
	if place == 0 {
		return absent
	}
	return table + place
}
