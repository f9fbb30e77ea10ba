package hive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Layer is a table kind that keeps Hive's partitions, but has a layout of its own inside each.
// A table's folder need not show it, so the walk asks its Detect of every partition.
type Layer interface {
	table.Kind
	// IsOwnFolder is true of a folder that only the layer may list.
	IsOwnFolder(name string) bool
	// ListPartition lists a folder that Detect has matched, with all that is below it, for a table.
	// parts name what was chosen there, for people to read.
	ListPartition(ctx context.Context, request *table.Request, t *table.Table, folder *Folder) (files []*table.File, parts []string, err error)
	// RowsIn returns the column that holds the table's rows in files with a schema of the layer's, or else nil.
	RowsIn(schema *format.Schema) *format.Column
	// CheckFile fails for a described file with such a schema that lies outside the layer's folders.
	CheckFile(f *table.File) error
}

func registeredLayers() (layers []Layer) {
	for _, kind := range table.Kinds() {
		if layer, isLayer := kind.(Layer); isLayer {
			layers = append(layers, layer)
		}
	}
	return layers
}

// Folder is a folder of a table, on the way down.
type Folder struct {
	// Path is relative to the table.
	Path string
	// Entry is that in its parent's listing. Its Children are its own listing, once that is made.
	Entry storage.Entry

	parent    *Folder
	partition *partition
	files     []*table.File
	// glob picks among the files below it.
	glob *table.Glob
	// isPlain is false if a kind's own folders lie in it, or a log above it decides what it holds.
	isPlain bool
	// layer, if any, has listed it and chosen these parts.
	layer Layer
	parts []string
}

// partition is a table's, while the walk goes on.
type partition struct {
	table.Partition
	excluded, isInTable bool
}

// Subfolder returns the folder that an entry of f's listing is, in the same partition.
func (f *Folder) Subfolder(entry storage.Entry) *Folder {
	return &Folder{Path: storage.Join(f.Path, entry.Name), Entry: entry, parent: f, partition: f.partition}
}

// File returns the data file that an entry of f's listing is.
func (f *Folder) File(entry *storage.Entry) table.File {
	return table.File{Path: storage.Join(f.Path, entry.Name), Identity: entry.Identity, Partition: &f.partition.Partition}
}

// IsInItself reports whether links have led back to a folder above.
func (f *Folder) IsInItself() bool {
	for above := f.parent; above != nil; above = above.parent {
		if f.Entry.SameFolder(above.Entry) {
			return true
		}
	}
	return false
}

func (w *walk) isOfLayer(name string) bool {
	return slices.ContainsFunc(w.layers, func(layer Layer) bool { return layer.IsOwnFolder(name) })
}

// listAsLayer has a layer list a folder, if one detects it. That leaves the walk nothing below it.
func (w *walk) listAsLayer(ctx context.Context, f *Folder, listed *table.Folder) error {
	for _, layer := range w.layers {
		match, err := layer.Detect(ctx, listed)
		if err != nil {
			return err
		}
		if match != nil && !f.glob.TakesAll() {
			return refuseGlob(layer.Name(), listed.Path)
		}
		if match != nil {
			f.layer = layer
			f.files, f.parts, err = layer.ListPartition(ctx, w.Request, w.table, f)
			f.Entry.Children = []storage.Entry{}
			return err
		}
	}
	return nil
}

// describeParts names the first few.
func describeParts(parts []string) string {
	const mostNamed = 12
	described := strings.Join(parts[:min(len(parts), mostNamed)], ", ")
	if len(parts) > mostNamed {
		described += fmt.Sprintf(" and %d more", len(parts)-mostNamed)
	}
	return described
}
