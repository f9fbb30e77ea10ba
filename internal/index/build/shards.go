package build

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// A distributed build has three steps. SHOW SHARDS splits the files that need filters. BUILD SHARD
// stores the segments of one shard, anywhere and as often as it likes. The statement itself then
// finds those segments, as it would find those of an interrupted build, and commits them.

// shard is the work of one BUILD SHARD. Names and paths are bytes, since JSON would mangle
// those that are not UTF-8, and a quote would end the literal that the shard is put in.
type shard struct {
	Target string      `json:"target"`
	Table  []byte      `json:"table"`
	Files  []shardFile `json:"files"`
	// The rest lets a task bind the key as the statement did, without listing the table. If the
	// outcome differs, the statement does not take up what the task has stored, and builds it itself.
	Name    []byte   `json:"name"`
	Schemas [][]byte `json:"schemas"` // all that the table's files have
	Keys    []byte   `json:"keys"`    // the partition keys, as JSON
	// Declaration is the table's declared columns as JSON, if it has any.
	Declaration []byte `json:"declaration,omitempty"`
	// Metadata is the file that gives the table its columns, if it has one.
	Metadata []byte `json:"metadata,omitempty"`
	// Granted is the table's catalog, schema and name, if that catalog hands out the credentials for its files.
	Granted [][]byte `json:"granted,omitempty"`
}

type shardFile struct {
	Path       []byte           `json:"path"`
	Identity   storage.Identity `json:"identity"`
	Values     [][]byte         `json:"values"` // of the partition keys, as text
	IsAssigned bool             `json:"assigned,omitempty"`
	Dialect    *format.Dialect  `json:"dialect,omitempty"` // of the partition
}

// maxShardFiles keeps a shard far below the limit on a statement's size.
const maxShardFiles = 20_000

func (x *Indexer) showShards(s *parse.ShowShards) (*Result, error) {
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil {
		return nil, err
	}
	b, err := x.planBuild(s.Build, registry)
	if err != nil {
		return nil, err
	}
	result := &Result{Columns: []types.Field{columnOf("files", types.BigInt), columnOf("rows", types.BigInt), columnOf("shard", types.Varchar)}}
	if b == nil {
		return result, nil
	}
	rowsLeft := rowsOf(b.pending)
	for left := b.pending; len(left) > 0; {
		shardsLeft := max(s.Count-len(result.Rows), 1)
		files := firstShare(left, rowsLeft/int64(shardsLeft))
		encoded, err := b.shardOf(files)
		if err != nil {
			return nil, err
		}
		rows := rowsOf(files)
		result.Rows = append(result.Rows, []types.Value{number(len(files)), number(rows), text(string(encoded))})
		rowsLeft -= rows
		left = left[len(files):]
	}
	return result, nil
}

func rowsOf(files []pendingFile) (rows int64) {
	for _, f := range files {
		rows += f.Rows()
	}
	return rows
}

// firstShare returns the first files that have the given number of rows, or at least one row, and any empty files after them.
func firstShare(files []pendingFile, share int64) []pendingFile {
	var rows int64
	for n, f := range files {
		isFull := rows >= max(share, 1) && f.Rows() > 0
		if isFull || n == maxShardFiles {
			return files[:n]
		}
		rows += f.Rows()
	}
	return files
}

func (b *build) shardOf(files []pendingFile) (_ []byte, err error) {
	s := shard{Target: b.writer.Target(), Table: []byte(b.table.Path), Name: []byte(b.table.Name), Metadata: []byte(b.table.MetadataFile)}
	if t := b.table; t.Registered != nil && t.Registered.Grant != nil {
		s.Granted = [][]byte{[]byte(t.CatalogName), []byte(t.SchemaName), []byte(t.TableName)}
	}
	if b.table.Declared != nil {
		s.Declaration, err = json.Marshal(b.table.Declared)
		if err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, f := range b.table.Files {
		if !seen[f.Schema.Encoded] {
			seen[f.Schema.Encoded] = true
			s.Schemas = append(s.Schemas, []byte(f.Schema.Encoded))
		}
	}
	var partitionKeys []types.Field
	for _, key := range b.table.Keys {
		if b.definition.Expression != "" {
			partitionKeys = append(partitionKeys, types.Field{Name: key.Name, Type: withoutSpellings(key.Type)})
		}
	}
	for _, f := range files {
		values := make([][]byte, len(partitionKeys))
		for i, value := range f.Partition.Values[:len(values)] {
			switch t := partitionKeys[i].Type; {
			case value.Null:
			case t.Kind == types.Binary: // which is printed in hex, but parsed as it is
				values[i] = append([]byte{}, value.Text...)
			default:
				values[i] = types.AppendText([]byte{}, t, value)
			}
		}
		s.Files = append(s.Files, shardFile{[]byte(f.Path), f.Identity, values, f.Partition.IsAssigned, f.Partition.Dialect})
	}
	s.Keys, err = json.Marshal(partitionKeys)
	if err != nil {
		return nil, err
	}
	return json.Marshal(s)
}

// withoutSpellings drops the names of folders, which only messages need.
func withoutSpellings(t *types.Type) *types.Type {
	if t.Key == nil {
		return t
	}
	bare, key := *t, *t.Key
	bare.Key, key.Spellings = &key, nil
	return &bare
}

func (x *Indexer) buildShard(s *parse.BuildShard) error {
	var given shard
	if err := json.Unmarshal([]byte(s.Shard.Text), &given); err != nil {
		given.Target = "" // which Join refuses
	}
	writer, definition, err := x.lake.Indexes.Join(given.Target)
	if err != nil {
		return fault.Place(err, s.Shard.Span)
	}
	b := &build{Indexer: x, writer: writer, definition: definition}
	if err := b.takeShard(&given); err != nil {
		return err
	}
	if err := b.addPending(); err != nil {
		return x.explainWriteError(err)
	}
	return x.explainWriteError(writer.Flush(x.ctx))
}

// takeShard makes a shard's files the build's table, and all of them pending.
func (b *build) takeShard(given *shard) (err error) {
	listed, err := given.table()
	if err != nil {
		return err
	}
	if err := b.askForGrant(given, listed); err != nil {
		return err
	}
	b.table, err = b.lake.Tables.Restore(b.ctx, *listed)
	if err != nil {
		return err
	}
	stats.From(b.ctx).Files.Add(int64(len(b.table.Files)))
	if err := b.lake.Tables.Describe(b.ctx, b.table); err != nil {
		return err
	}
	whole := *b.table
	whole.Files = nil
	for _, encoded := range given.Schemas {
		schema, err := b.lake.Tables.ParseSchema(string(encoded))
		if err != nil {
			return err
		}
		whole.Files = append(whole.Files, &table.File{Partition: new(table.Partition), Layout: table.Layout{Schema: schema}})
	}
	whole.Files = append(whole.Files, b.table.Files...)
	b.schema = whole.Schema()
	if syntax, err := keys.Syntax(&b.definition); err == nil {
		b.key, _ = keys.Bind(&b.definition, syntax, &whole, b.schema) // the statement reports what is wrong with it
	}
	inputsIn := b.inputsOfKey()
	for _, f := range b.table.Files {
		b.pending = append(b.pending, pendingFile{f, inputsIn(f)})
	}
	return nil
}

// askForGrant gives a table its catalog's Ref, since a shard has no secrets. A task without that catalog reads with its own credentials.
func (b *build) askForGrant(given *shard, listed *table.Table) error {
	if len(given.Granted) != 3 || !b.lake.Catalogs.HasServer(string(given.Granted[0])) {
		return nil
	}
	name := catalog.Name{Place: catalog.Place{Catalog: string(given.Granted[0]), Schema: string(given.Granted[1])}, Table: string(given.Granted[2])}
	resolver, err := b.lake.Catalogs.Named(name.Catalog)
	if err != nil {
		return err
	}
	return resolver.Resolve(b.ctx, name, func(ref table.Ref) error {
		if ref.Path != listed.Path {
			return cmp.Or(ref.Registered.Refusal, fault.New(fault.ErrChanged, "%s is no longer the table at %s that the shard was made for", ref.Name, listed.Path))
		}
		listed.Ref = ref
		return nil
	})
}

func (s *shard) table() (*table.Table, error) {
	t := &table.Table{Ref: table.Ref{Name: string(s.Name), Path: string(s.Table)}, MetadataFile: string(s.Metadata)}
	err := json.Unmarshal(s.Keys, &t.Keys)
	if err == nil && s.Declaration != nil {
		err = json.Unmarshal(s.Declaration, &t.Declared)
	}
	if err != nil || lacksType(t.Keys) || t.Declared != nil && lacksType(t.Declared.Columns) {
		return nil, fault.New(fault.ErrValue, "this is not a shard that SHOW SHARDS made")
	}
	for _, f := range s.Files {
		partition := &table.Partition{Values: slices.Repeat([]types.Value{null}, len(t.Keys)), IsAssigned: f.IsAssigned, Dialect: f.Dialect}
		for i, text := range f.Values[:min(len(f.Values), len(t.Keys))] {
			if text == nil {
				continue
			}
			value, err := types.Parse(string(text), t.Keys[i].Type)
			if err != nil {
				return nil, err
			}
			partition.Values[i] = value
		}
		t.Files = append(t.Files, &table.File{Path: string(f.Path), Identity: f.Identity, Partition: partition})
	}
	return t, nil
}

func lacksType(fields []types.Field) bool {
	return slices.ContainsFunc(fields, func(f types.Field) bool { return f.Type == nil || lacksType(f.Type.Fields) })
}
