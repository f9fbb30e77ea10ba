package engine

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// lakeModel is a table as a map, beside the same table on disk.
type lakeModel struct {
	*lake
	random *rand.Rand
	files  map[string][]int
}

const modelKeys = 150

func (m *lakeModel) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *lakeModel) anyPath() string {
	return fmt.Sprintf("t/p=%d/%d", m.random.IntN(3), m.random.IntN(3))
}

func (m *lakeModel) changeFiles() {
	path, other := m.anyPath(), m.anyPath()
	_, exists := m.files[path]
	onDisk := func(path string) string { return filepath.Join(m.config.Warehouse, path) }
	switch choice := m.random.IntN(5); {
	case choice == 0 && exists:
		must(m, os.Remove(onDisk(path)))
		delete(m.files, path)
	case choice == 1 && exists && other != path:
		must(m, os.Rename(onDisk(path), onDisk(other)))
		m.files[other] = m.files[path]
		delete(m.files, path)
	default:
		// Few lengths, so that a rewrite often keeps the size.
		m.files[path] = m.random.Perm(modelKeys)[:5*m.random.IntN(3)]
		m.write(path, idFile(m.files[path]...))
	}
}

func (m *lakeModel) changeIndexes() {
	name, where := m.pick("a", "b"), m.pick(" WHERE p = 0", " WHERE p > 0", " WHERE p <> 1")
	statement := m.pick(
		"CREATE INDEX "+name+" USING "+m.pick("bloom", "hash", "hash")+" ON t (id)"+m.pick("", where),
		"CREATE INDEX "+name+" USING bloom ON t (id) WITH (bloom.fpp = 0.2, bloom.mmapEnabled = false, bloom.rowGroups = false)",
		"UPDATE INDEX "+name, "UPDATE INDEX "+name,
		"DROP INDEX "+name+m.pick("", where),
		"ALTER INDEX "+name+" RENAME TO "+m.pick("a", "b"),
	)
	// Another engine makes the change, so that the one that reads has to notice.
	_, err := newLake(m, m.config).try(statement)
	if err != nil && !errors.Is(err, ErrExists) && !errors.Is(err, ErrNotFound) {
		m.Fatalf("%s: %v", statement, err)
	}
}

func (m *lakeModel) checkLookup(plain *lake) Stats {
	keys := m.random.Perm(modelKeys)[:4]
	var want []string
	for _, path := range slices.Sorted(maps.Keys(m.files)) {
		for _, id := range m.files[path] {
			if slices.Contains(keys, id) {
				want = append(want, fmt.Sprint(id, "|", path[4:5]))
			}
		}
	}
	statement := "SELECT id, p FROM t WHERE id IN (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(keys), "[]"), " ", ", ") + ")"
	plain.want(statement, want...)
	return m.want(statement, want...).Stats
}

func TestLakeAgainstModel(t *testing.T) {
	t.Parallel()
	var stripes, read int64
	for seed := range uint64(3) {
		m := &lakeModel{newLake(t, Config{}), rand.New(rand.NewPCG(seed, 4)), map[string][]int{}}
		plain := newLake(t, Config{Warehouse: m.config.Warehouse, NoIndex: true})
		for p := range 3 {
			path := fmt.Sprintf("t/p=%d/fixed", p)
			m.files[path] = span(10*p, 10)
			m.write(path, idFile(m.files[path]...))
		}
		for range 100 {
			[]func(){m.changeFiles, m.changeIndexes}[m.random.IntN(2)]()
			for range 3 {
				stats := m.checkLookup(plain)
				stripes, read = stripes+stats.Stripes, read+stats.StripesRead
			}
		}
		if warned := m.warned(); strings.Contains(warned, "damaged") {
			t.Error(warned)
		}
	}
	if read > stripes*2/3 {
		t.Errorf("the test is too weak: %d of %d stripes were read", read, stripes)
	}
}
