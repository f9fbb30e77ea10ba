package delta

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/projection"
)

// snapshot implements table.Snapshot.
type snapshot struct {
	table.BaseSnapshot
	*state
	log *log
}

func (s *state) withoutFiles(ref table.Ref, l *log) *table.Table {
	return &table.Table{
		Ref: ref, Snapshot: snapshot{state: s, log: l}, Keys: columnsOf(s.schema.keys),
		Kind: Kind{}.Name(), State: fmt.Sprint("version ", s.segment.version), MetadataFile: l.pathOf(s.segment.tip),
	}
}

// asTable returns the files of the partitions that filter keeps, for one statement.
func (s *state) asTable(ref table.Ref, l *log, filter table.Filter) (_ *table.Table, err error) {
	t := s.withoutFiles(ref, l)
	keep := slices.Repeat([]bool{true}, len(s.partitions))
	if filter != nil {
		keep, err = filter(t.Keys, s.partitions, true)
		if err != nil {
			return nil, err
		}
	}
	for i, partition := range s.partitions {
		if keep[i] {
			t.Partitions = append(t.Partitions, partition)
		}
	}
	t.Excluded = len(s.partitions) - len(t.Partitions)
	count := 0
	for _, at := range s.partitionOf {
		if keep[at] {
			count++
		}
	}
	files, stripes := make([]table.File, count), make([]format.StripeInfo, count)
	t.Files = make([]*table.File, 0, count)
	for i, data := range s.files {
		if !keep[s.partitionOf[i]] {
			continue
		}
		at := len(t.Files)
		f := &files[at]
		f.Path, f.Partition, f.Entry, f.Identity = data.path, s.partitions[s.partitionOf[i]], data, storage.Identity{Size: data.Size, ModTime: data.modified * int64(time.Millisecond), ETag: s.tags[i]}
		// Until the file is described, this gives the planner its rows.
		stripes[at] = format.StripeInfo{Range: storage.Range{Length: data.Size}, Rows: data.likelyRows()}
		f.Stripes = stripes[at : at+1 : at+1]
		if data.vector != nil {
			f.Deletes = &deletes{state: s, store: l.store, file: data}
		}
		t.Files = append(t.Files, f)
	}
	return t, nil
}

// tagFiles gives each file the ETag that tells it from others of its path, in this table or in one that had its folder.
// It relies on the rule that a data file is never written over, so the file need not be asked which version it is.
// In case a writer does use a name again, one without a UUID goes by its recorded time too. The others cannot,
// since some writers record another time when they delete rows from a file.
func (s *state) tagFiles() {
	tag := s.metadata.ID + "/"
	s.tags = slices.Repeat([]string{tag}, len(s.files))
	for i, f := range s.files {
		if !f.hasUUID {
			s.tags[i] += strconv.FormatInt(f.modified, 36)
		}
	}
}

// hasUUID goes by the places of the dashes in one.
func hasUUID(name string) bool {
	const size = 36
	for ; len(name) >= size; name = name[1:] {
		if name[8] == '-' && name[13] == '-' && name[18] == '-' && name[23] == '-' && strings.Trim(name[:size], "0123456789abcdef-") == "" {
			return true
		}
	}
	return false
}

func (f *dataFile) likelyRows() int64 {
	const usualRowBytes = 64
	if f.Rows == table.UnknownRows {
		return 1 + f.Size/usualRowBytes
	}
	return f.Rows
}

func dataFileOf(f *table.File) *dataFile { return f.Entry.(*dataFile) }

func (s snapshot) Schema(t *table.Table) *table.Schema {
	schema := table.NewSchema(t, columnsOf(s.schema.stored), s.schema)
	schema.Order = s.schema.order
	for i, key := range s.schema.keys {
		if refusal := key.refusal(); refusal != nil {
			schema.Keys[i].Clash = unsupported("the column %q cannot be read: %v", key.name, refusal)
		}
	}
	return schema
}

func (s snapshot) Prune(all *table.Table, mayMatch func(*table.File, table.Bounds) bool) *table.Table {
	type asked struct {
		column int
		fields []string
		stats  *columnStats
	}
	var known []asked
	statsOf := func(column int, fields []string) *columnStats {
		at := slices.IndexFunc(known, func(a asked) bool { return a.column == column && slices.Equal(a.fields, fields) })
		if at < 0 {
			at = len(known)
			known = append(known, asked{column, fields, s.statsOf(column, fields)})
		}
		return known[at].stats
	}
	// The keys that need an index are mostly in the range of every file.
	areShared := true
	shared := func(_ *table.File, column int, fields []string) prune.Bounds {
		bounds, isShared := s.sharedBounds(statsOf(column, fields))
		areShared = areShared && isShared
		return bounds
	}
	if len(all.Files) == len(s.files) && mayMatch(nil, shared) && areShared {
		return all
	}
	recorded := func(f *table.File, column int, fields []string) prune.Bounds {
		return statsOf(column, fields).boundsIn(dataFileOf(f))
	}
	return all.Keeping("its log rules", func(f *table.File) bool { return mayMatch(f, recorded) })
}

func (snapshot) OpenFile(ctx context.Context, store storage.Store, path string, f *table.File) (storage.File, int64, error) {
	return dataFileOf(f).Open(ctx, store, path)
}

func (snapshot) Project(f *table.File, tail *format.Tail) (*format.Tail, error) {
	return projection.Tail(tail, nil), dataFileOf(f).CheckRows(tail)
}

func (s snapshot) FieldIDs() table.FieldIDs { return s.schema }
