package hive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// addDeclared is add for a table whose keys are declared. The folders of other keys are plain ones.
// As there, keys are numbered as they turn up, so that a filter is not asked about one that lies deeper.
func (s *keySet) addDeclared(folder string, declared []types.Field) (_ table.Pair, isPair bool, err error) {
	name, text, isPair := strings.Cut(folder, "=")
	at := types.FindField(declared, unescape(name))
	if !isPair || at < 0 {
		return table.Pair{}, false, nil
	}
	key := declared[at]
	p := table.Pair{Key: slices.Index(s.keys, key), Text: unescape(text), Null: text == table.NullPartition}
	if p.Key < 0 {
		p.Key = len(s.keys)
		s.keys = append(s.keys, key)
	}
	if p.Null {
		return p, true, nil
	}
	value, err := types.ParseDeclared(p.Text, key.Type)
	if key.Type.IsText() {
		p.Text = value.Text
	}
	return p, true, err
}

// complete gives the set all the declared keys, in their order.
func (s *keySet) complete(declared []types.Field, partitions []*table.Partition) {
	for _, partition := range partitions {
		partition.Pairs = slices.Clone(partition.Pairs)
		for i, p := range partition.Pairs {
			partition.Pairs[i].Key = slices.Index(declared, s.keys[p.Key])
		}
	}
	s.keys = declared
}

func (s snapshot) declaredSchema(t *table.Table) *table.Schema {
	mapping := table.SchemaMapping{}
	schema := table.NewSchema(t, t.Declared.Columns, mapping)
	samples := t.Samples()
	for _, f := range samples {
		mapping[f.Schema] = s.matchDeclared(t, schema, f.Schema)
	}
	presentText(t, schema, mapping)
	for i, column := range schema.Columns {
		schema.Clashes[i] = firstUnfit(t, column, samples, schema.StoredAt(i))
		if t.Declared.Statement != "" && !isStoredInAny(samples, schema.StoredAt(i)) {
			schema.Clashes[i] = forgottenKey(t, column.Name)
		}
		if slices.Contains(t.Declared.WithDefaults, column.Name) && schema.Clashes[i] == nil {
			schema.Clashes[i] = firstLacking(t, column, samples, schema.StoredAt(i))
		}
		if t.Declared.Matching == table.ByNameUnlessRenamed && schema.Clashes[i] == nil {
			schema.Clashes[i] = s.firstRenamed(t, schema, i, samples)
		}
	}
	for i, key := range t.Keys {
		if k := &schema.Keys[i]; k.Columns != nil {
			stored := func(f *table.File) *format.Column { return schema.StoredKey(f, i) }
			k.Used = isStoredInAny(t.Files, stored)
			k.Clash = firstUnfit(t, key, t.Files, stored)
		}
	}
	return schema
}

// matchDeclared finds the columns by name or, in a file without real names, by position.
func (s snapshot) matchDeclared(t *table.Table, declared *table.Schema, schema *format.Schema) []*format.Column {
	stored := make([]*format.Column, len(declared.Columns))
	if schema.ColumnFor != nil {
		for i, column := range declared.Columns {
			stored[i] = schema.ColumnFor(i, column)
		}
		return stored
	}
	columns, names := s.columnsOf(schema)
	isUnnamed := !schema.HasOwnNames && !hasRealNames(names)
	if t.Declared.Matching == table.ByPosition || isUnnamed && hasRealNames(types.Names(declared.Columns)) {
		copy(stored, columns)
		return stored
	}
	exact, folded := map[string]*format.Column{}, map[string]*format.Column{}
	for i, name := range slices.Backward(names) {
		exact[name], folded[strings.ToLower(name)] = columns[i], columns[i]
	}
	find := func(name string) *format.Column { return cmp.Or(exact[name], folded[strings.ToLower(name)]) }
	for i, column := range declared.Columns {
		stored[i] = find(column.Name)
	}
	for i, key := range t.Keys {
		if column := find(key.Name); column != nil {
			declared.Keys[i].Add(schema, column)
		}
	}
	return stored
}

func firstLacking(t *table.Table, declared types.Field, files []*table.File, stored func(*table.File) *format.Column) error {
	at := slices.IndexFunc(files, func(f *table.File) bool { return stored(f) == nil && f.Schema.Encoded != "" })
	if at < 0 {
		return nil
	}
	return fault.New(fault.ErrUnsupported, "the column %q takes its DEFAULT in files that lack it, such as %s, which is not supported", declared.Name, t.PathOf(files[at]))
}

// firstRenamed fails if an ORC file lacks the column at a position, and has one there that the table does not name.
func (s snapshot) firstRenamed(t *table.Table, schema *table.Schema, position int, files []*table.File) error {
	declared := schema.Columns[position]
	for _, f := range files {
		if schema.Stored(f, position, nil) != nil {
			continue
		}
		columns, names := s.columnsOf(f.Schema)
		if position >= len(columns) || f.Schema.Encoded == "" || format.OfSchema(f.Schema.Encoded).Name() != "ORC" {
			continue
		}
		isKnown := types.FindField(schema.Columns, names[position]) >= 0 || types.FindField(t.Keys, names[position]) >= 0
		if !isKnown && types.FitOf(columns[position].Type, declared.Type) != types.Unfit {
			return fault.New(fault.ErrUnsupported, "the column %q may have been renamed from %q, which stands in its place in %s; "+
				"Trino reads that, and Hive reads NULL. Set the table's property orc.force.positional.evolution to true if it was renamed, and else to false",
				declared.Name, names[position], t.PathOf(f))
		}
	}
	return nil
}

func isStoredInAny(files []*table.File, stored func(*table.File) *format.Column) bool {
	return slices.ContainsFunc(files, func(f *table.File) bool { return stored(f) != nil })
}

// firstUnfit returns why one of files cannot give a declared column, or nil.
func firstUnfit(t *table.Table, declared types.Field, files []*table.File, stored func(*table.File) *format.Column) error {
	for _, f := range files {
		column := stored(f)
		if column == nil {
			continue
		}
		// The schema of a SerDe's file does not have its columns, so it cannot say later that one is unreadable.
		isRefusedBySerDe := f.Schema.ColumnFor != nil && column.Unreadable != nil
		if !isRefusedBySerDe && types.FitOf(column.Type, declared.Type) != types.Unfit {
			continue
		}
		if column.Unreadable != nil {
			return fault.InFile(column.Refusal(declared.Name), t.PathOf(f))
		}
		return fault.New(fault.ErrInvalid, "the column %q is declared as %s, but is %s in %s", declared.Name, declared.Type, column.Type, t.PathOf(f))
	}
	return nil
}

// forgottenKey fails for a column that folders give and no file stores. It would be all NULL.
func forgottenKey(t *table.Table, column string) error {
	if len(t.Files) == 0 {
		return nil
	}
	path := t.Files[0].Path
	folders := strings.Split(path, "/")
	for _, folder := range folders[:len(folders)-1] {
		name, _, isPair := strings.Cut(folder, "=")
		if isPair && strings.EqualFold(unescape(name), column) {
			return fault.InFile(fault.New(fault.ErrInvalid, "only folders give the column %q, so partitioned_by must name it", column), storage.Join(t.Path, path))
		}
	}
	return nil
}
