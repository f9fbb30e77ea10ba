package find

import (
	"bytes"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/words"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// fileSearch looks for values in files as they lie, whatever tables they are in.
type fileSearch struct {
	*Search
	// inLines has the values, and last a NUL. That is in every binary file, which may hide a value in any way.
	inLines *words.Set
}

const nul = "\x00"

func (s *Search) inFiles(written parse.Name) error {
	root, files, err := s.filesAt(written.Text)
	if err != nil {
		return fault.Place(err, written.Span)
	}
	guard.NotePath(s.Context, root)
	f := fileSearch{s, words.NewSet(append(slices.Clip(s.Sought.Values()), nul)...)}
	s.total = len(files)
	for i, file := range files {
		s.finished = i
		s.report(0)
		hits, failure := f.inFile(file)
		hits = append(hits, f.inName(strings.TrimPrefix(file.path, root))...)
		for i := range hits {
			hits[i].Table = file.path
		}
		if err := s.leaveOut(fault.InFile(failure, file.path)); err != nil {
			return err
		}
		if err := s.add(hits); err != nil {
			return err
		}
	}
	return nil
}

// inName finds the values of partition keys, which only folders have, and files that are named after someone.
func (f fileSearch) inName(path string) (hits []Hit) {
	name := vector.New(types.Of(types.Varchar))
	name.AppendBytes([]byte(path))
	for _, match := range f.Sought.Matches(name) {
		hits = append(hits, Hit{Value: int(match.Value), Key: "$path", Rows: table.UnknownRows, Files: 1})
	}
	return hits
}

func (f fileSearch) inFile(file listedFile) ([]Hit, error) {
	if file.Size == 0 {
		return nil, nil
	}
	opened, err := f.Lake.Tables.Store.Open(storage.AllowingGrowth(f.Context), file.path, file.Identity)
	if err != nil {
		return nil, err
	}
	start := make([]byte, min(file.Size, format.MagicSize))
	err = opened.ReadAt(start, 0)
	isColumnar := false
	if err == nil {
		isColumnar, err = format.IsColumnar(opened, file.Size)
	}
	stats.From(f.Context).BytesRead.Add(opened.BytesRead())
	opened.Close()
	switch {
	case err != nil || holdsNoValues(storage.LastName(file.path), start):
		return nil, err
	case isColumnar:
		return f.asTable(file, nil, f.Sought, f.leaveOut)
	case bytes.Equal(start, avroMagic):
		return f.inAvro(file)
	default:
		return f.inText(file)
	}
}

// holdsNoValues is true of the binary files that writers keep beside data: checksums, deletion vectors, sketches and Finder's notes.
func holdsNoValues(name string, start []byte) bool {
	isDeletionVector := strings.HasPrefix(name, "deletion_vector_") && strings.HasSuffix(name, ".bin") || strings.HasSuffix(name, ".puffin")
	return string(start) == "crc\x00" || string(start) == "PFA1" || isDeletionVector || name == ".DS_Store"
}

// asTable searches a file as a table of its own, which may have a declaration.
func (f fileSearch) asTable(file listedFile, declared *table.Declaration, sought *words.Set, leaveOut func(error) error) ([]Hit, error) {
	whole := new(table.Partition)
	listed := table.Table{Ref: table.RefAt(file.path), Partitions: []*table.Partition{whole}, Files: []*table.File{{Identity: file.Identity, Partition: whole}}}
	listed.Declared = declared
	t, err := f.Lake.Tables.Restore(f.Context, listed)
	if err != nil {
		return nil, err
	}
	asQueried := t.Snapshot
	t.Snapshot = unchecked{asQueried}
	if err := f.Lake.Tables.Skim(f.Context, t); err != nil {
		return nil, err
	}
	hits, err := f.inColumns(t, sought, leaveOut)
	for i := 0; i < len(hits) && asQueried.CheckFile(t.Files[0]) == nil; i++ {
		hits[i].From = types.Quoted(file.path)
	}
	return hits, err
}

// unchecked also reads a file that a query may not name alone, since its table may have deleted its rows.
type unchecked struct{ table.Snapshot }

func (unchecked) CheckFile(*table.File) error { return nil }

// asLines reads any text, whatever its name, with a row for each line.
var asLines = &table.Declaration{Columns: []types.Field{{Name: "value", Type: types.Of(types.Varchar)}}, Dialect: format.Dialect{Format: "TEXTFILE"}}

// inText names columns where a file is sound JSON or CSV. Its lines are searched too, for what is in no row:
// a header, the name of a field, or anything in a file that was cut off.
func (f fileSearch) inText(file listedFile) (hits []Hit, _ error) {
	inLines, err := f.asTable(file, asLines, f.inLines, f.leaveOut)
	if err != nil {
		return nil, err
	}
	named := format.SequentialFor(file.path, format.Dialect{})
	isLog := named == format.SequentialNamed(asLines.Dialect.Format)
	if named != nil && !isLog {
		hits, err = f.asTable(file, nil, f.Sought, f.whyStop)
		if err := f.whyStop(err); err != nil {
			return nil, err
		}
	}
	isInColumn := map[int]bool{}
	for _, hit := range hits {
		isInColumn[hit.Value] = true
	}
	var failure error
	for _, hit := range inLines {
		switch {
		case hit.Value == len(f.Sought.Values()):
			failure = fault.New(fault.ErrUnsupported, "this is a binary file, and not one of ORC, Parquet or Avro that is whole")
		case isLog:
			hits = append(hits, hit)
		case !isInColumn[hit.Value]:
			hit.Key, hit.From = "", ""
			hits = append(hits, hit)
		}
	}
	return hits, failure
}
