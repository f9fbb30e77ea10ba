package engine

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var historySeeds = flag.Int("history-seeds", 4, "how many histories of each table format to check against the model")

// loggedFile is a data file of a table with a log, as one version of the table has it.
type loggedFile struct {
	name      string
	partition int
	rows      [][2]any // id and the second key
	keyField  int      // the field ID of the second key
	// A bit for each row. Rows that are deleted by their positions are in both.
	gone, positions uint64
}

// loggedColumns says how a table's columns have changed. The field IDs of id and p are 1 and 2.
type loggedColumns struct {
	idType, keyName string
	keyField        int
}

// logWriter writes the versions of a table in one format.
type logWriter interface {
	// create starts a table in place of any other.
	create(columns loggedColumns)
	alter(columns loggedColumns)
	newName() string
	// change adds and removes files in one commit. An added file may have been in the table before.
	change(added, removed []loggedFile)
	// deleteRows commits the deleted positions of a file or, given an id, deletes its rows in the same partition.
	deleteRows(f loggedFile, id any)
	deletesByValue() bool
	// mark returns the function that brings back the present files.
	mark() (restore func())
	// tidy changes no row. It reports whether earlier versions are gone.
	tidy() (hasExpired bool)
}

// logHistory changes a table at random, and its own model of the rows with it.
type logHistory struct {
	*lake
	dice
	writer         logWriter
	columns        loggedColumns
	files, removed []loggedFile
	restores       []func()
	steps          []string
	// unlisted counts the checks at which an index stood in for the list of files.
	checks, unlisted int
}

const historyKeys = 40

func (h *logHistory) newFile() loggedFile {
	f := loggedFile{name: h.writer.newName(), partition: 1 + h.IntN(2), keyField: h.columns.keyField}
	for range 1 + h.IntN(7) {
		f.rows = append(f.rows, [2]any{h.orNull(12, h.IntN(historyKeys)), h.orNull(12, h.IntN(historyKeys))})
	}
	return f
}

func (h *logHistory) create() {
	h.columns = loggedColumns{"int", "k", 3}
	h.writer.create(h.columns)
	h.files, h.removed, h.restores = []loggedFile{h.newFile(), h.newFile(), h.newFile()}, nil, nil
	h.writer.change(h.files, nil)
}

func (h *logHistory) change(added []loggedFile, removals int) {
	h.Shuffle(len(h.files), func(a, b int) { h.files[a], h.files[b] = h.files[b], h.files[a] })
	removed := h.files[:min(removals, len(h.files))]
	h.writer.change(added, removed)
	h.removed, h.files = append(h.removed, removed...), slices.Concat(h.files[len(removed):], added)
}

func (h *logHistory) addAgain() {
	h.removed = slices.DeleteFunc(h.removed, func(f loggedFile) bool {
		return slices.ContainsFunc(h.files, func(live loggedFile) bool { return live.name == f.name })
	})
	if len(h.removed) > 0 {
		f := oneOf(h.dice, h.removed...)
		f.gone, f.positions = 0, 0
		h.change([]loggedFile{f}, 0)
	}
}

func (h *logHistory) deleteRows() {
	if len(h.files) == 0 {
		return
	}
	f := &h.files[h.IntN(len(h.files))]
	row := h.IntN(len(f.rows))
	id := f.rows[row][0]
	if id == nil || !h.writer.deletesByValue() || h.chance(2) {
		f.gone, f.positions = f.gone|1<<row, f.positions|1<<row
		h.writer.deleteRows(*f, nil)
		return
	}
	for i, other := range h.files {
		for at, row := range other.rows {
			if other.partition == f.partition && row[0] == id {
				h.files[i].gone |= 1 << at
			}
		}
	}
	h.writer.deleteRows(*f, id)
}

func (h *logHistory) alter() {
	switch h.IntN(4) {
	case 0:
		h.columns.idType = "long"
	case 1:
		h.columns.keyField++
	default:
		h.columns.keyName += "k"
	}
	h.writer.alter(h.columns)
}

func (h *logHistory) copyWarehouse() {
	copied := h.TempDir()
	must(h, os.CopyFS(copied, os.DirFS(h.config.Warehouse)))
	h.moveTo(copied)
}

// moveTo keeps the lake, to which the writer refers.
func (h *logHistory) moveTo(warehouse string) {
	moved := newLake(h.TB, Config{Warehouse: warehouse, IndexDir: filepath.Join(warehouse, "_indexes"), Schema: h.config.Schema})
	h.db, h.config = moved.db, moved.config
}

func (h *logHistory) write(statement string) {
	if err := oneOf(h.dice, h.lake, newLake(h.TB, h.config)).db.Exec(h.thresholds(), statement); err != nil {
		h.Fatalf("after %q\n%s: %v", h.steps, statement, err)
	}
}

func (h *logHistory) indexKey() {
	h.write("DROP INDEX IF EXISTS by_key")
	h.write("CREATE INDEX by_key USING hash ON t (" + h.columns.keyName + ")")
}

func (h *logHistory) step() {
	name := oneOf(h.dice, "append", "append", "append", "remove", "rewrite", "add again", "delete", "delete", "delete",
		"restore", "restore", "tidy", "tidy", "alter", oneOf(h.dice, "create", "copy", "alter"))
	h.steps = append(h.steps, name)
	switch name {
	case "append":
		h.change([]loggedFile{h.newFile(), h.newFile()}[:1+h.IntN(2)], 0)
	case "remove":
		h.change(nil, 1)
	case "rewrite":
		h.change([]loggedFile{h.newFile()}, 2)
	case "add again":
		h.addAgain()
	case "delete":
		h.deleteRows()
	case "restore":
		oneOf(h.dice, h.restores...)()
	case "tidy":
		if h.writer.tidy() {
			h.restores = nil
		}
	case "alter":
		h.alter()
	case "create":
		h.create()
	case "copy":
		h.copyWarehouse()
	}
}

func (h *logHistory) mark() {
	files, restore := slices.Clone(h.files), h.writer.mark()
	h.restores = append(h.restores, func() {
		restore()
		h.files = slices.Clone(files)
	})
}

// lookup returns what follows FROM, and the test that the model makes in its place.
func (h *logHistory) lookup() (from string, holds func(row [2]any, p int) bool) {
	column := h.IntN(2)
	names := []string{"t.id", "t." + h.columns.keyName}
	name, keys := names[column], h.Perm(historyKeys)[:6]
	if len(h.files) > 0 {
		if key, isKey := oneOf(h.dice, oneOf(h.dice, h.files...).rows...)[column].(int); isKey && !slices.Contains(keys, key) {
			keys[0] = key
		}
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(keys), "[]"), " ", ", ")
	isListed := func(row [2]any, _ int) bool { return row[column] != nil && slices.Contains(keys, row[column].(int)) }
	switch h.IntN(9) {
	case 0:
		return fmt.Sprintf("t WHERE %s = %d", name, keys[0]), func(row [2]any, _ int) bool { return row[column] == keys[0] }
	case 1:
		return fmt.Sprintf("t WHERE %s = %d OR %s = %d", name, keys[0], name, keys[1]),
			func(row [2]any, _ int) bool { return row[column] == keys[0] || row[column] == keys[1] }
	case 2:
		return fmt.Sprintf("t WHERE %s = %d OR %s = %d", name, keys[0], names[1-column], keys[1]),
			func(row [2]any, _ int) bool { return row[column] == keys[0] || row[1-column] == keys[1] }
	case 3:
		return fmt.Sprintf("t JOIN (VALUES %s) l (v) ON %s = v", list, name), isListed
	case 4:
		h.lake.write("keys/0", idFile(keys...))
		return fmt.Sprintf("t JOIN 'keys' l ON %s = l.id WHERE p = 2", name), func(row [2]any, p int) bool { return p == 2 && isListed(row, p) }
	case 5:
		return fmt.Sprintf("t WHERE %s NOT IN (%s)", name, oneOf(h.dice, list, "SELECT * FROM (VALUES "+list+")")),
			func(row [2]any, p int) bool { return row[column] != nil && !isListed(row, p) }
	case 6:
		return fmt.Sprintf("t WHERE p = 1 AND %s IN (%s)", name, list), func(row [2]any, p int) bool { return p == 1 && isListed(row, p) }
	default:
		return fmt.Sprintf("t WHERE %s IN (%s)", name, list), isListed
	}
}

func (h *logHistory) modelRows(holds func([2]any, int) bool) (rows []string) {
	for _, f := range h.files {
		for at, row := range f.rows {
			if f.keyField != h.columns.keyField {
				row[1] = nil
			}
			if f.gone&(1<<at) == 0 && holds(row, f.partition) {
				rows = append(rows, strings.ReplaceAll(fmt.Sprintf("%v|%v|%d", row[0], row[1], f.partition), "<nil>", "NULL"))
			}
		}
	}
	slices.Sort(rows)
	return rows
}

func (h *logHistory) check() {
	unindexed := h.config
	unindexed.NoIndex = true
	fresh, scanning := newLake(h.TB, h.config), newLake(h.TB, unindexed)
	for range 3 {
		from, holds := h.lookup()
		query := fmt.Sprintf("SELECT t.id, t.%s, p FROM %s", h.columns.keyName, from)
		want := scanning.run(query).rows
		if model := h.modelRows(holds); !slices.Equal(slices.Sorted(slices.Values(want)), model) {
			h.Fatalf("after %q, without indexes\n%s\n got %q\nwant %q", h.steps, query, want, model)
		}
		for _, l := range []*lake{h.lake, fresh} {
			if got, err := collect(h.thresholds(), l.db, query); err != nil || !slices.Equal(got.rows, want) {
				h.Fatalf("after %q, in a new engine: %v\n%s\n got %q, %v\nwant %q\n%s", h.steps, l == fresh, query, got.rows, err, want, l.run("EXPLAIN "+query))
			}
		}
	}
	h.want("SELECT count(*) FROM t", fmt.Sprint(len(h.modelRows(func([2]any, int) bool { return true }))))
	if warned := fresh.warned(); strings.Contains(warned, "damaged") {
		h.Fatalf("after %q: %s", h.steps, warned)
	}
	h.checks++
	if fresh.findsFilesByIndex("SELECT * FROM t WHERE id = 7") {
		h.unlisted++
	}
}

func (l *lake) findsFilesByIndex(query string) bool {
	return strings.Contains(l.run("EXPLAIN "+query).String(), "not listed, since an index rules them out")
}

func (h *logHistory) play(steps int) {
	h.moveTo(h.config.Warehouse)
	h.create()
	h.write("CREATE INDEX by_id USING hash ON t (id)")
	h.indexKey()
	indexed := h.columns.keyField
	for range steps {
		h.mark()
		h.step()
		h.check()
		if !h.chance(3) {
			continue
		}
		name := oneOf(h.dice, "by_id", "by_id", "by_key")
		h.steps = append(h.steps, "update "+name)
		if name == "by_key" && (indexed != h.columns.keyField || h.chance(4)) {
			h.indexKey()
			indexed = h.columns.keyField
		} else {
			h.write("UPDATE INDEX " + name)
			h.wantStatus(name, fmt.Sprint(len(h.files), " 0 0 OK"))
		}
		h.check()
	}
}

func checkHistories(t *testing.T, config Config, newWriter func(*lake, dice, uint64) logWriter) {
	t.Parallel()
	checks, unlisted := 0, 0
	for seed := range uint64(rounds(*historySeeds)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &logHistory{lake: newLake(t, config), dice: dice{Rand: rand.New(rand.NewPCG(seed, 23))}}
			h.writer = newWriter(h.lake, h.dice, seed)
			h.play(16)
			checks, unlisted = checks+h.checks, unlisted+h.unlisted
		})
	}
	if t.Logf("an index stood in for the list of files at %d of %d checks", unlisted, checks); unlisted < checks/4 {
		t.Error("the test is too weak")
	}
}

func TestDeltaHistoriesWithHashIndexes(t *testing.T) {
	checkHistories(t, Config{}, func(l *lake, d dice, seed uint64) logWriter {
		return &deltaWriter{lake: l, dice: d, isPartitioned: seed%2 == 0, hasUUIDs: seed%4 == 0 || seed%4 == 3}
	})
}

func TestIcebergHistoriesWithHashIndexes(t *testing.T) {
	checkHistories(t, Config{Schema: "s"}, func(l *lake, d dice, _ uint64) logWriter { return &icebergWriter{lake: l, dice: d} })
}
