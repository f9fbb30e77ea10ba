package exec

import (
	"encoding/json"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/orc"
	"github.com/minisql/minisql/internal/parse"
	"github.com/minisql/minisql/internal/stats"
	"github.com/minisql/minisql/internal/storage"
)

// A distributed build has three steps. SHOW SHARDS splits the files that need filters. BUILD SHARD
// stores the segments of one shard, anywhere and as often as it likes. The statement itself then
// finds those segments, as it would find those of an interrupted build, and commits them.

// shard is the work of one BUILD SHARD. Paths are bytes, since JSON would mangle those that are not UTF-8.
type shard struct {
	Target string      `json:"target"`
	Table  []byte      `json:"table"`
	Files  []shardFile `json:"files"`
}

type shardFile struct {
	Path     []byte           `json:"path"`
	Identity storage.Identity `json:"identity"`
	Column   int              `json:"column"`
}

// maxShardFiles keeps a shard far below the limit on a statement's size.
const maxShardFiles = 20_000

func (r *run) showShards(s *parse.ShowShards) error {
	registry, err := r.indexes.Registry(r.ctx)
	if err != nil {
		return err
	}
	b, err := r.planBuild(s.Build, registry)
	if err != nil {
		return err
	}
	result := newListing(numberColumn("files"), numberColumn("rows"), textColumn("shard"))
	if b == nil {
		return r.send(result)
	}
	var rowsLeft int64
	for _, f := range b.pending {
		rowsLeft += f.Rows()
	}
	for files := b.pending; len(files) > 0; {
		next := shard{Target: b.writer.Target(), Table: []byte(b.table.Path)}
		share, rows := rowsLeft/int64(max(s.Count-result.batch.Len, 1)), int64(0)
		for ; len(files) > 0 && len(next.Files) < maxShardFiles && (rows == 0 || rows < share || files[0].Rows() == 0); files = files[1:] {
			f := files[0]
			next.Files, rows = append(next.Files, shardFile{[]byte(f.Path), f.Identity, idOf(f.column)}), rows+f.Rows()
		}
		encoded, err := json.Marshal(next)
		if err != nil {
			return err
		}
		rowsLeft -= rows
		result.add(number(len(next.Files)), number(rows), text(string(encoded)))
	}
	return r.send(result)
}

func (r *run) buildShard(s *parse.BuildShard) error {
	var work shard
	if err := json.Unmarshal([]byte(s.Shard.Text), &work); err != nil {
		work.Target = "" // which Join refuses
	}
	writer, definition, err := r.indexes.Join(work.Target)
	if err != nil {
		return fault.Place(err, s.Shard.Span)
	}
	b := &build{run: r, writer: writer, definition: definition, table: &catalog.Table{Location: catalog.Location{Path: string(work.Table)}}}
	for _, f := range work.Files {
		b.table.Files = append(b.table.Files, &catalog.File{Path: string(f.Path), Identity: f.Identity})
	}
	stats.From(r.ctx).Files.Add(int64(len(work.Files)))
	if err := r.catalog.Describe(r.ctx, b.table); err != nil {
		return err
	}
	for i, f := range b.table.Files {
		b.pending = append(b.pending, pendingFile{f, columnWithID(f.Schema.Root, work.Files[i].Column)})
	}
	if err := b.addPending(); err != nil {
		return r.explainWriteError(err)
	}
	return r.explainWriteError(writer.Flush(r.ctx))
}

func columnWithID(c *orc.Column, id int) *orc.Column {
	if c.ID == id {
		return c
	}
	for _, child := range c.Children {
		if found := columnWithID(child, id); found != nil {
			return found
		}
	}
	return nil
}
