package iceberg

import (
	"bytes"
	"compress/bzip2"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// eachRecord decodes an Avro file. Each record is a new one, and comes with the file's header.
func eachRecord[T any](data []byte, visit func(header map[string][]byte, record *T) error) error {
	reader, err := ocf.NewReader(bytes.NewReader(data), ocf.WithDecodeOpts(avro.SkipUnknown()), ocf.WithCodec(bzip2Codec{}))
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

// bzip2Codec reads a codec that PyIceberg can write and package ocf lacks.
type bzip2Codec struct{}

func (bzip2Codec) Name() string { return "bzip2" }

func (bzip2Codec) Compress([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

func (bzip2Codec) Decompress(stored []byte) ([]byte, error) {
	const mostBlockBytes = 64 << 20
	block, err := io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(stored)), mostBlockBytes+1))
	if len(block) > mostBlockBytes {
		return nil, fmt.Errorf("a block is over the limit of %d MiB", mostBlockBytes>>20)
	}
	return block, err
}

func (bzip2Codec) Close() error { return nil }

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
