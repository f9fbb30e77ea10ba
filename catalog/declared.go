package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Declaration gives a table its columns, in place of those that its folders and files would.
// Which files it has stays the same.
type Declaration struct {
	Columns, Keys []types.Field
	// Statement is the CREATE TABLE that says so.
	Statement string
}

// At returns the location of the table with this declaration, a name and a resolved path.
func (d *Declaration) At(schema, table, path string) Location {
	return Location{Name: catalogName + "." + schema + "." + table, Path: path, Declared: d, table: table}
}

// addDeclared is add for a table whose keys are declared. The folders of other keys are plain ones.
// As there, keys are numbered as they turn up, so that a filter is not asked about one that lies deeper.
func (s *keySet) addDeclared(folder string, declared []types.Field) (_ pair, isPair bool, err error) {
	name, text, isPair := strings.Cut(folder, "=")
	at := types.FindField(declared, unescape(name))
	if !isPair || at < 0 {
		return pair{}, false, nil
	}
	key := declared[at]
	p := pair{key: slices.Index(s.keys, key), text: unescape(text), null: text == nullPartition}
	if p.key < 0 {
		p.key = len(s.keys)
		s.keys = append(s.keys, key)
	}
	if p.null {
		return p, true, nil
	}
	value, err := types.ParseDeclared(p.text, key.Type)
	if key.Type.IsText() {
		p.text = value.Text
	}
	return p, true, err
}

// complete gives the set all the declared keys, in their order.
func (s *keySet) complete(declared []types.Field, partitions []*Partition) {
	for _, partition := range partitions {
		partition.pairs = slices.Clone(partition.pairs)
		for i, p := range partition.pairs {
			partition.pairs[i].key = slices.Index(declared, s.keys[p.key])
		}
	}
	s.keys = declared
}

func (declaredFolders) schema(t *Table) *Schema {
	s := &Schema{
		Columns: slices.Clone(t.Declared.Columns),
		stored:  map[*format.Schema][]*format.Column{},
		clashes: make([]error, len(t.Declared.Columns)),
		keys:    make([]storedKey, len(t.Keys)),
	}
	samples := t.samples()
	for _, f := range samples {
		s.matchDeclared(f.Schema, t.Keys)
	}
	for i, column := range s.Columns {
		s.clashes[i] = t.firstUnfit(column, samples, s.storedAt(i))
		if !isStoredInAny(samples, s.storedAt(i)) {
			s.clashes[i] = t.forgottenKey(column.Name)
		}
	}
	for i, key := range t.Keys {
		if s.keys[i].columns != nil {
			stored := func(f *File) *format.Column { return s.StoredKey(f, i) }
			s.keys[i].used = isStoredInAny(t.Files, stored)
			s.keys[i].clash = t.firstUnfit(key, t.Files, stored)
		}
	}
	return s
}

// matchDeclared finds the columns by name or, in a file without real names, by position.
func (s *Schema) matchDeclared(schema *format.Schema, keys []types.Field) {
	columns, names := columnsOf(schema)
	stored := make([]*format.Column, len(s.Columns))
	s.stored[schema] = stored
	if !hasRealNames(names) && hasRealNames(types.Names(s.Columns)) {
		copy(stored, columns)
		return
	}
	exact, folded := map[string]*format.Column{}, map[string]*format.Column{}
	for i, name := range slices.Backward(names) {
		exact[name], folded[strings.ToLower(name)] = columns[i], columns[i]
	}
	find := func(name string) *format.Column { return cmp.Or(exact[name], folded[strings.ToLower(name)]) }
	for i, column := range s.Columns {
		stored[i] = find(column.Name)
	}
	for i, key := range keys {
		if column := find(key.Name); column != nil {
			s.keys[i].add(schema, column)
		}
	}
}

func isStoredInAny(files []*File, stored func(*File) *format.Column) bool {
	return slices.ContainsFunc(files, func(f *File) bool { return stored(f) != nil })
}

// firstUnfit returns why one of files cannot give a declared column, or nil.
func (t *Table) firstUnfit(declared types.Field, files []*File, stored func(*File) *format.Column) error {
	for _, f := range files {
		column := stored(f)
		if column == nil || types.FitOf(column.Type, declared.Type) != types.Unfit {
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
func (t *Table) forgottenKey(column string) error {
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
