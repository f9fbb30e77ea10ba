package text

import (
	"encoding/json"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// canSkim is true of the files whose columns are known beforehand, and in which any bytes make rows.
func (f *Format) canSkim() bool { return f == Lines }

// Skim implements format.Sequential. It spares a compressed log from being unpacked twice.
func (f *Format) Skim(file format.TextFile) (*format.Tail, error) {
	if !f.canSkim() {
		return nil, nil
	}
	magic, err := readMagic(file, file.Size)
	if err != nil || codecOf(magic) == nil {
		return nil, err
	}
	d := &description{Dialect: file.Dialect, IsStream: true}
	encoded, err := json.Marshal(d)
	if err != nil {
		return nil, err
	}
	stripes := []format.StripeInfo{{Range: storage.Range{Length: file.Size}, Rows: format.Uncounted}}
	known := &contents{syntax: f.syntax, description: d, blocks: stripes}
	return &format.Tail{EncodedSchema: f.SchemaPrefix() + string(encoded), Stripes: stripes, Contents: known}, nil
}
