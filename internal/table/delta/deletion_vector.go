package delta

import (
	"context"
	"encoding/binary"
	"math"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/deletionvector"
)

// vectorDescriptor says where the deletion vector of a file is.
type vectorDescriptor struct {
	Storage     string `json:"storageType"`
	Place       string `json:"pathOrInlineDv"`
	Offset      *int64 `json:"offset"`
	Size        int64  `json:"sizeInBytes"`
	Cardinality int64  `json:"cardinality"`
}

// The storage types.
const (
	inline = "i"
	byUUID = "u"
	byURI  = "p"
)

func (v *vectorDescriptor) offset() int64 {
	if v.Offset == nil {
		return 0
	}
	return *v.Offset
}

// isSame takes nil for no vector.
func (v *vectorDescriptor) isSame(other *vectorDescriptor) bool {
	if v == nil || other == nil {
		return v == other
	}
	return v.Storage == other.Storage && v.Place == other.Place && v.offset() == other.offset()
}

// deletes are the deleted rows of one file, for one statement. Few statements need those of every file, so they are found late.
type deletes struct {
	state *state
	store storage.Store
	file  *dataFile

	once   sync.Once
	vector *deletionvector.Vector
	err    error
}

// Among implements table.Deletes.
func (d *deletes) Among(ctx context.Context, rows table.StripeRows) ([]int64, error) {
	d.once.Do(func() { d.vector, d.err = d.find() })
	if d.err != nil {
		return nil, fault.InFile(d.err, storage.PathIn(d.state.home, d.file.path))
	}
	return d.vector.Among(ctx, rows)
}

func (d *deletes) find() (_ *deletionvector.Vector, err error) {
	home, described := d.state.home, d.file.vector
	v := &deletionvector.Vector{Store: d.store, Cardinality: described.Cardinality, Rows: d.file.Rows}
	v.Range = storage.Range{Offset: described.offset(), Length: described.Size + deletionvector.FrameSize}
	switch described.Storage {
	case inline:
		data, isValid := decodeZ85(described.Place)
		if !isValid || described.Size <= 0 || described.Size > int64(len(data)) {
			return nil, corrupt("the deletion vector that its log has for this file cannot be decoded")
		}
		v.Path, v.Inline = storage.PathIn(home, d.file.path), data[:described.Size]
	case byUUID:
		v.Path, err = pathByUUID(home, described.Place)
	case byURI:
		v.Path, err = locate(home, described.Place)
	default:
		err = unsupported("Delta deletion vectors of the storage type %q are not supported", fault.Shorten(described.Storage))
	}
	return v, err
}

// pathByUUID takes the name of a folder, which may be empty, and then an encoded UUID.
func pathByUUID(home, place string) (string, error) {
	const encodedSize = 20
	at := max(len(place)-encodedSize, 0)
	id, isValid := decodeZ85(place[at:])
	if !isValid || len(place) < encodedSize {
		return "", corrupt("%q does not name the deletion vector of this file", fault.Shorten(place))
	}
	name := "deletion_vector_" + string(types.AppendUUID(nil, id)) + ".bin"
	return storage.Join(storage.Join(home, place[:at]), name), nil
}

// z85 has the digits of ZeroMQ's form of base 85, in which five stand for four bytes.
const z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

func decodeZ85(text string) (data []byte, isValid bool) {
	const group = 5
	for ; len(text) >= group; text = text[group:] {
		word := 0
		for _, digit := range []byte(text[:group]) {
			value := strings.IndexByte(z85, digit)
			if value < 0 {
				return nil, false
			}
			word = word*len(z85) + value
		}
		if word > math.MaxUint32 {
			return nil, false
		}
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return data, text == ""
}
