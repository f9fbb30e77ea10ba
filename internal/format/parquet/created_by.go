package parquet

import "github.com/minisql/minisql/internal/format"

// CreatedBy returns the name that a file of the given size has for its writer.
func CreatedBy(source format.File, size int64) (string, error) {
	data, err := readFooter(source, size)
	if err != nil {
		return "", err
	}
	f, err := parseFooter(data)
	return f.createdBy, err
}
