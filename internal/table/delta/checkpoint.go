package delta

import (
	"context"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// checkpointColumn is a column of a checkpoint that is read. It is passed over in the rows where it is NULL.
type checkpointColumn struct {
	path string
	read func(a *action, c cell)
}

// A checkpoint's removals matter only to VACUUM, so they are not read.
var checkpointColumns = []checkpointColumn{
	{"add.path", func(a *action, c cell) { a.Add = &fileAction{Path: c.text()} }},
	{"add.partitionValues", ofAdd(func(add *fileAction, c cell) { add.PartitionValues = c.textMap() })},
	{"add.size", ofAdd(func(add *fileAction, c cell) { add.Size = c.number() })},
	{"add.modificationTime", ofAdd(func(add *fileAction, c cell) { add.Modified = c.number() })},
	{"add.deletionVector", ofAdd(func(add *fileAction, c cell) { add.Vector = vectorIn(c) })},
	{jsonStats, ofAdd(func(add *fileAction, c cell) { add.Stats = c.text() })},
	{parsedStats, ofAdd(func(add *fileAction, c cell) { add.Stats = string(c.appendJSON(nil)) })},
	{"metaData", func(a *action, c cell) { a.Metadata = metadataIn(c) }},
	{"protocol", func(a *action, c cell) { a.Protocol = protocolIn(c) }},
	{"sidecar", func(a *action, c cell) { a.Sidecar = sidecarIn(c) }},
}

// The statistics are in one of these, or in both.
const jsonStats, parsedStats = "add.stats", "add.stats_parsed"

func ofAdd(read func(*fileAction, cell)) func(*action, cell) {
	return func(a *action, c cell) {
		if a.Add == nil {
			a.Add = new(fileAction) // which is refused, as it has no path
		}
		read(a.Add, c)
	}
}

func vectorIn(c cell) *vectorDescriptor {
	v := &vectorDescriptor{
		Storage: c.field("storageType").text(), Place: c.field("pathOrInlineDv").text(),
		Size: c.field("sizeInBytes").number(), Cardinality: c.field("cardinality").number(),
	}
	if offset := c.field("offset"); !offset.isNull() {
		v.Offset = new(offset.number())
	}
	if v.Storage == "" && v.Place == "" {
		return nil // some writers spell none as a struct of empty fields
	}
	return v
}

func metadataIn(c cell) *metadataAction {
	m := &metadataAction{
		ID: c.field("id").text(), Schema: c.field("schemaString").text(),
		PartitionColumns: c.field("partitionColumns").texts(0), Configuration: c.field("configuration").textMap(),
	}
	m.Format.Provider = c.field("format").field("provider").text()
	if m.Schema == "" {
		return nil
	}
	return m
}

func protocolIn(c cell) *protocol {
	if c.field("minReaderVersion").isNull() {
		return nil
	}
	return &protocol{
		ReaderVersion:  c.field("minReaderVersion").number(),
		ReaderFeatures: c.field("readerFeatures").texts(0), WriterFeatures: c.field("writerFeatures").texts(0),
	}
}

func sidecarIn(c cell) *sidecarAction {
	if c.field("path").isNull() {
		return nil
	}
	return &sidecarAction{Path: c.field("path").text(), Size: c.field("sizeInBytes").number()}
}

// readParquet reads a checkpoint, one of its parts, or a sidecar.
func (r *replay) readParquet(ctx context.Context, path string, size int64) (*changes, error) {
	c := new(changes)
	file := table.RecordedFile{Rows: table.UnknownRows, Size: size}
	return c, file.Records(ctx, r.log.store, path, func(records *table.Records) error {
		wanted, stored, err := columnsIn(records.Root)
		if err != nil || stored == nil {
			return err
		}
		return records.Batches(ctx, stored, func(batch []*vector.Vector) error {
			for row := range batch[0].Len {
				var a action
				for i, values := range batch {
					if !values.IsNull(row) {
						wanted[i].read(&a, cell{values, row})
					}
				}
				if err := r.take(c, &a); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func columnsIn(root *format.Column) (wanted []checkpointColumn, stored []*format.Column, err error) {
	for _, column := range checkpointColumns {
		found := columnAt(root, column.path)
		if found == nil {
			continue
		}
		refusal := found.Refusal(column.path)
		if column.path == parsedStats && (refusal != nil || columnAt(root, jsonStats) != nil) {
			continue
		}
		if refusal != nil {
			return nil, nil, refusal
		}
		wanted, stored = append(wanted, column), append(stored, found)
	}
	if stored == nil && columnAt(root, "remove") == nil {
		return nil, nil, corrupt("this checkpoint has no column of actions")
	}
	return wanted, stored, nil
}

func columnAt(c *format.Column, path string) *format.Column {
	for name := range strings.SplitSeq(path, ".") {
		at := types.FindField(c.Type.Fields, name)
		if at < 0 || c.Type.Kind != types.Struct {
			return nil
		}
		c = c.Children[at]
	}
	return c
}
