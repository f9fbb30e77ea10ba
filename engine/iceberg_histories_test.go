package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// deleteHistory changes a table at random, and deletes from its own copy of the rows at once.
type deleteHistory struct {
	*icebergTable
	random *rand.Rand
	data   []*modelFile
	names  int
}

type modelFile struct {
	name      string
	partition int
	rows      [][]any // id and name
	isGone    []bool
	positions []uint64 // deleted as such
	hasVector bool
}

func (h *deleteHistory) write(partition, most int) (*modelFile, object) {
	h.names++
	f := &modelFile{name: fmt.Sprintf("f%03d", h.names), partition: partition}
	low, nulls := h.random.IntN(8), 0
	for range 1 + h.random.IntN(most) {
		row := []any{low + h.random.IntN(4), []any{"a", "b", "", nil}[h.random.IntN(4)]}
		if h.random.IntN(10) == 0 {
			row[0] = nil
			nulls++
		}
		f.rows, f.isGone = append(f.rows, row), append(f.isGone, false)
	}
	file := orctest.File{Columns: []types.Field{field("id", types.BigInt), field("name", types.Varchar)}, Rows: f.rows}
	entry := withBounds(h.orcFile(f.name, partition, file, 1, 3), 1, []byte{byte(low), 0, 0, 0}, []byte{byte(low + 3), 0, 0, 0})
	return f, withNulls(entry, 1, nulls)
}

func (h *deleteHistory) add(partition int) object {
	f, entry := h.write(partition, 10)
	h.data = append(h.data, f)
	return entry
}

// deleteKeys takes 0 for every partition.
func (h *deleteHistory) deleteKeys(partition int) object {
	keys, entry := h.write(partition, 2)
	ids := [][]int{{1}, {1}, {1, 3}, {3, 1}, {3}}[h.random.IntN(5)]
	for _, f := range h.data {
		for i, row := range f.rows {
			matches := func(key []any) bool {
				return (key[0] == row[0] || !slices.Contains(ids, 1)) && (key[1] == row[1] || !slices.Contains(ids, 3))
			}
			if (partition == 0 || partition == f.partition) && slices.ContainsFunc(keys.rows, matches) {
				f.isGone[i] = true
			}
		}
	}
	return comparing(entry, ids...)
}

func (h *deleteHistory) deletePosition() {
	f := h.data[h.random.IntN(len(h.data))]
	if f.hasVector {
		return
	}
	h.names++
	name, position := fmt.Sprint("d", h.names), h.random.IntN(len(f.rows))
	f.isGone[position], f.hasVector = true, h.random.IntN(2) == 0
	if !slices.Contains(f.positions, uint64(position)) {
		f.positions = append(f.positions, uint64(position))
	}
	if f.hasVector {
		h.commit(h.vector(name, f.partition, f.name, f.positions...))
	} else {
		h.commit(h.deletes(name, f.partition, f.name, position))
	}
}

func (h *deleteHistory) step() {
	switch partition := 1 + h.random.IntN(2); h.random.IntN(6) {
	case 0:
		h.commit(h.add(partition))
	case 1:
		h.commitGlobally(h.deleteKeys(0))
	case 2, 3:
		h.deletePosition()
	default:
		h.commit(h.deleteKeys(partition), h.add(partition))
	}
}

func (h *deleteHistory) check() {
	id := h.random.IntN(11)
	var all, found []string
	for _, f := range h.data {
		for i, row := range f.rows {
			if f.isGone[i] {
				continue
			}
			shown := slices.Clone(row)
			for at := range shown {
				if shown[at] == nil {
					shown[at] = "NULL"
				}
			}
			all = append(all, fmt.Sprintf("%v|%d|%v", shown[0], f.partition, shown[1]))
			if row[0] == id {
				found = append(found, all[len(all)-1])
			}
		}
	}
	h.want("SELECT * FROM t", all...)
	h.want("SELECT * FROM t LIMIT 5", all[:min(5, len(all))]...)
	h.want("SELECT count(*) FROM t", fmt.Sprint(len(all)))
	h.want(fmt.Sprint("SELECT * FROM t WHERE id = ", id), found...)
}

func TestIcebergRandomDeleteHistories(t *testing.T) {
	for seed := range uint64(rounds(8)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &deleteHistory{icebergTable: newIcebergVersion3(t), random: rand.New(rand.NewPCG(seed, 1))}
			h.setColumns(icebergField(1, "id", "long"), icebergField(2, "p", "int"), icebergField(3, "name", "string"))
			h.addVoidSpec()
			h.commit(h.add(1), h.add(2))
			for step := range 20 {
				h.step()
				switch step {
				case 6:
					h.run("CREATE INDEX i USING " + valueKinds[seed%2] + " ON t (id)")
				case 13, 19:
					h.run("UPDATE INDEX i")
				}
				h.check()
			}
		})
	}
}
