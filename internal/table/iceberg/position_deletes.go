package iceberg

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/table"
)

// The field IDs of a position delete file's columns.
const (
	pathFieldID     = 2147483546
	positionFieldID = 2147483545
)

// positionIndex finds the position delete files that can touch a data file.
type positionIndex struct {
	// byTarget has those that name one data file, and byPartition the others.
	byTarget, byPartition map[string][]*positionFile
}

func newPositionIndex(files []*positionFile, data []*dataFile, location string) *positionIndex {
	x := &positionIndex{byTarget: map[string][]*positionFile{}, byPartition: map[string][]*positionFile{}}
	if len(files) == 0 || len(data) == 0 {
		return x
	}
	paths := make([]string, len(data))
	for i, f := range data {
		paths[i] = f.recordedPath
	}
	slices.Sort(paths)
	shared := sharedFolder(paths[0], paths[len(paths)-1])
	for _, d := range files {
		// Such bounds are from before the table's paths were rewritten.
		if !d.mayNameFilesIn(location+"/") && !d.mayNameFilesIn(shared) {
			d.first, d.last = "", ""
		}
		if d.first == d.last && !beginsLongerPath(d.first, paths) {
			x.byTarget[d.first] = append(x.byTarget[d.first], d)
		} else {
			x.byPartition[d.partition.key] = append(x.byPartition[d.partition.key], d)
		}
	}
	return x
}

// sharedFolder returns the longest start of two paths that ends in a slash.
func sharedFolder(a, b string) string {
	for !strings.HasPrefix(b, a) {
		a = a[:len(a)-1]
	}
	return a[:strings.LastIndexByte(a, '/')+1]
}

func (d *positionFile) mayNameFilesIn(folder string) bool {
	return strings.HasPrefix(d.first, folder) || d.mayName(folder)
}

// beginsLongerPath reports whether a bound may be what is left of one of some sorted paths.
func beginsLongerPath(bound string, paths []string) bool {
	at, isWhole := slices.BinarySearch(paths, bound)
	if isWhole {
		at++
	}
	return at < len(paths) && strings.HasPrefix(paths[at], bound)
}

func (x *positionIndex) of(data *entry) *positionDeletes {
	own, shared := x.byTarget[data.recordedPath], x.byPartition[data.partition.key]
	if !slices.ContainsFunc(own, data.isTouchedBy) && !slices.ContainsFunc(shared, data.isTouchedBy) {
		return nil
	}
	return &positionDeletes{data: data, own: own, shared: shared}
}

// isTouchedBy allows equal sequence numbers: a commit may delete rows that it has added.
func (e *entry) isTouchedBy(d *positionFile) bool {
	return e.sequence <= d.sequence && d.mayName(e.recordedPath)
}

// mayName allows for an upper bound that was shortened and not raised.
func (d *positionFile) mayName(path string) bool {
	return d.first <= path && (path <= d.last || strings.HasPrefix(path, d.last))
}

// positionDeletes are the position deletes of one data file. They are safe for concurrent use.
type positionDeletes struct {
	data        *entry
	own, shared []*positionFile

	mutex     sync.Mutex
	isLoaded  bool
	positions []int64
}

// Positions returns the deleted rows, ascending and distinct. hold is told of the memory that loading them takes.
func (d *positionDeletes) Positions(ctx context.Context, hold func(bytes int) error) ([]int64, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.isLoaded {
		return d.positions, nil
	}
	var parts [][]int64
	for _, file := range slices.Concat(d.own, d.shared) {
		if !d.data.isTouchedBy(file) {
			continue
		}
		byPath, err := file.positions(ctx, hold)
		if err != nil {
			return nil, err
		}
		parts = append(parts, byPath[d.data.recordedPath])
	}
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	if err := hold(positionBytes * total); err != nil {
		return nil, err
	}
	all := slices.Concat(parts...)
	slices.Sort(all)
	d.positions, d.isLoaded = slices.Compact(all), true
	return d.positions, nil
}

// Among implements table.Deletes.
func (d *positionDeletes) Among(ctx context.Context, rows table.StripeRows) ([]int64, error) {
	positions, err := d.Positions(ctx, rows.Hold)
	if err != nil {
		return nil, err
	}
	from, _ := slices.BinarySearch(positions, rows.Before+rows.From)
	to, _ := slices.BinarySearch(positions, rows.Before+rows.To)
	deleted := make([]int64, to-from)
	for i, position := range positions[from:to] {
		deleted[i] = position - rows.Before
	}
	return deleted, nil
}
