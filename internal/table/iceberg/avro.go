package iceberg

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/minisql/minisql/internal/format/codecs"
)

// eachRecord decodes an Avro file. Each record is a new one, and comes with the file's header.
func eachRecord[T any](data []byte, visit func(header map[string][]byte, record *T) error) error {
	reader, err := ocf.NewReader(bytes.NewReader(data), ocf.WithDecodeOpts(avro.SkipUnknown()), ocf.WithCodec(codecs.AvroBzip2{}))
	if err != nil {
		return corrupt("%v", err)
	}
	defer func() { _ = reader.Close() }()
	for {
		record := new(T)
		err := reader.Decode(record)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return corrupt("%v", err)
		}
		if err := visit(reader.Metadata(), record); err != nil {
			return err
		}
	}
}

// avroField is a field of a record in an Avro schema.
type avroField struct {
	Name string          `json:"name"`
	Type json.RawMessage `json:"type"`
}

// avroFields returns the fields of the record that some names lead to. A record may be in a union with null.
func avroFields(schema []byte, path ...string) (fields []avroField) {
	var union []json.RawMessage
	if json.Unmarshal(schema, &union) == nil {
		for _, branch := range union {
			fields = append(fields, avroFields(branch, path...)...)
		}
		return fields
	}
	var record struct {
		Fields []avroField `json:"fields"`
	}
	_ = json.Unmarshal(schema, &record) // what is no record has no fields
	if len(path) == 0 {
		return record.Fields
	}
	at := slices.IndexFunc(record.Fields, func(f avroField) bool { return f.Name == path[0] })
	if at < 0 {
		return nil
	}
	return avroFields(record.Fields[at].Type, path[1:]...)
}
