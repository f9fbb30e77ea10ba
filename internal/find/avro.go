package find

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/twmb/avro/ocf"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/codecs"
)

// Iceberg's manifests are Avro files. They keep the partition values and the bounds of data files, also of deleted ones.

var avroMagic = []byte("Obj\x01")

// inAvro searches the texts of all that each field of a file's records holds.
func (f fileSearch) inAvro(file listedFile) (hits []Hit, _ error) {
	content, err := format.ContentOf(f.Lake.Tables.Store, file.path, file.Identity)(f.Context)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	rows := map[Hit]int64{}
	err = f.countInRecords(bufio.NewReader(content), rows)
	if err != nil && f.whyStop(err) == nil {
		err = fault.New(fault.ErrCorrupt, "damaged Avro file: %v", err)
	}
	for _, hit := range slices.SortedFunc(maps.Keys(rows), func(a, b Hit) int { return cmp.Compare(a.Key, b.Key) }) {
		hit.Rows = rows[hit]
		hits = append(hits, hit)
	}
	return hits, err
}

func (f fileSearch) countInRecords(content io.Reader, rows map[Hit]int64) error {
	reader, err := ocf.NewReader(content, ocf.WithCodec(codecs.AvroBzip2{}))
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	field := new(vector.Vector)
	for f.Context.Err() == nil {
		var record any
		if err := reader.Decode(&record); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fields, isRecord := record.(map[string]any)
		if !isRecord {
			fields = map[string]any{"": record}
		}
		for name, value := range fields {
			field.Reset(textsType)
			appendTexts(field.Children[0], value)
			field.Len, field.Offsets = 1, append(field.Offsets, field.Children[0].Len)
			for _, match := range f.Sought.Matches(field) {
				rows[Hit{Value: int(match.Value), Key: name, Files: 1}]++
			}
		}
	}
	return f.Context.Err()
}

var textsType = types.ListOf(types.Of(types.Varchar))

// appendTexts gives bytes both as they are and in hexadecimal.
func appendTexts(texts *vector.Vector, decoded any) {
	switch value := decoded.(type) {
	case nil:
	case []byte:
		texts.AppendBytes(value)
		texts.AppendBytes(fmt.Appendf(nil, "%x", value))
		if len(value) == len([16]byte{}) {
			texts.AppendBytes(types.AppendUUID(nil, value))
		}
	case [16]byte:
		appendTexts(texts, value[:])
	case time.Time:
		texts.AppendBytes(types.AppendTimestamp(nil, types.FromTime(value)))
	case *big.Rat:
		digits, _ := value.FloatPrec()
		texts.AppendBytes([]byte(value.FloatString(digits)))
	case []any:
		for _, element := range value {
			appendTexts(texts, element)
		}
	case map[string]any:
		for key, entry := range value {
			texts.AppendBytes([]byte(key))
			appendTexts(texts, entry)
		}
	default:
		texts.AppendBytes(fmt.Append(nil, value))
	}
}
