package guard

import (
	"io"
	"os"
	"slices"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/parquet"
)

// ResultWriter is the writer's name in our Parquet files, so that they can be told from the files of a lake.
const ResultWriter = "minisql version 1"

// isDataFile reports whether a file is ORC, or Parquet that is not an earlier result of ours.
func isDataFile(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	writer, err := parquet.CreatedBy(exactReader{file}, info.Size())
	if err == nil {
		return writer != ResultWriter
	}
	return looksLikeData(file, info.Size())
}

// looksLikeData looks at both ends of a file, since a CSV file may start with "ORC" too.
func looksLikeData(file io.ReaderAt, size int64) bool {
	start, _ := io.ReadAll(io.NewSectionReader(file, 0, format.MagicSize))
	// Text ends in a newline.
	end, _ := io.ReadAll(io.NewSectionReader(file, size-1, 1))
	return format.IsDataStart(start) && string(end) != "\n"
}

// startsLikeMetadata knows Avro and Puffin, in which tables keep manifests and deletes, and the files of an index folder.
func startsLikeMetadata(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return slices.Contains([]string{"Obj\x01", "PFA1", "MSQL"}, string(start))
}

type exactReader struct{ file io.ReaderAt }

func (r exactReader) ReadAt(p []byte, offset int64) error {
	_, err := r.file.ReadAt(p, offset)
	return err
}
