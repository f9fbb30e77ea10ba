package engine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// acidHistory does to a table what Hive's writers, compactor and cleaner do, a step at a time.
// Its rows come from replaying the committed writes, never from the folders.
type acidHistory struct {
	metastoreLake
	random       *rand.Rand
	isInsertOnly bool
	put          func(path string, data []byte)
	remove       func(path string)

	transactions []*modelTransaction
	writes       []*modelTransaction
	originals    [modelPartitions][]authored
	folders      []*modelFolder
	lastID       int
}

const modelPartitions = 2

type modelTransaction struct {
	state      byte // as for validIDs
	partition  int
	write      int // 0 for a compaction
	overwrites bool
	events     []authored
}

type modelFolder struct {
	name        string
	partition   int
	first, last int // first is 0 for a base
	replaces    bool
	authors     []*modelTransaction
	files       map[string][]byte
}

func (f *modelFolder) isAll(state byte) bool {
	return !slices.ContainsFunc(f.authors, func(t *modelTransaction) bool { return t.state != state })
}

func (f *modelFolder) path(file string) string {
	return storage.Join(storage.Join("t/k="+strconv.Itoa(f.partition), f.name), file)
}

// rowsAsOf replays the committed writes up to one.
func (h *acidHistory) rowsAsOf(partition, last int) []authored {
	rows := slices.Clone(h.originals[partition])
	for _, t := range h.writes[:last] {
		if t.state != 'c' || t.partition != partition {
			continue
		}
		if t.overwrites {
			rows = nil
		}
		for _, e := range t.events {
			if e.operation == acidInsert {
				rows = append(rows, e)
			} else {
				rows = slices.DeleteFunc(rows, func(row authored) bool { return row.id == e.id })
			}
		}
	}
	return rows
}

func (h *acidHistory) ids() (ids []string) {
	for partition := range modelPartitions {
		for _, row := range h.rowsAsOf(partition, len(h.writes)) {
			ids = append(ids, strconv.Itoa(row.id))
		}
	}
	return slices.Sorted(slices.Values(ids))
}

func (h *acidHistory) begin(partition int) *modelTransaction {
	h.transactions = append(h.transactions, &modelTransaction{state: 'o', partition: partition})
	return h.transactions[len(h.transactions)-1]
}

func (h *acidHistory) newRows(write int) (rows []authored) {
	for number := range 1 + h.random.IntN(3) {
		h.lastID++
		rows = append(rows, authored{acidEvent{write: write, number: number, id: h.lastID}, write})
	}
	return rows
}

func (h *acidHistory) beginWrite(partition int) *modelTransaction {
	t := h.begin(partition)
	h.writes = append(h.writes, t)
	t.write = len(h.writes)
	t.events = h.newRows(t.write)
	return t
}

func bareFile(rows []authored) []byte {
	var ids []int
	for _, row := range rows {
		ids = append(ids, row.id)
	}
	return idFile(ids...)
}

// addFolder adds one with those of some events that have an operation. Only a base may be without any.
func (h *acidHistory) addFolder(f modelFolder, operation int, events []authored) {
	events = slices.DeleteFunc(slices.Clone(events), func(e authored) bool { return e.operation != operation })
	f.files = maps.Collect(maps.All(f.files))
	switch {
	case len(events) == 0 && f.first > 0:
		return
	case len(events) == 0:
	case h.isInsertOnly:
		f.files["000000_0"] = bareFile(events)
	default:
		f.files["bucket_00000"] = authoredFile(events...)
	}
	if operation == acidDelete {
		f.name = "delete_" + f.name
	}
	f.files["_orc_acid_version"] = []byte("2")
	h.folders = append(h.folders, &f)
	h.flush(&f)
}

// flush leaves the files of a single transaction cut short until its commit.
func (h *acidHistory) flush(f *modelFolder) {
	for name, data := range f.files {
		if len(f.authors) == 1 && !f.isAll('c') {
			data = data[:len(data)/2]
		}
		h.put(f.path(name), data)
	}
}

func (h *acidHistory) isOpen(partition int, isMeant func(*modelTransaction) bool) bool {
	return slices.ContainsFunc(h.transactions, func(t *modelTransaction) bool { return t.state == 'o' && t.partition == partition && isMeant(t) })
}

func (h *acidHistory) startWrite(partition int) {
	if h.isOpen(partition, func(t *modelTransaction) bool { return t.overwrites }) {
		return
	}
	isAlone := !h.isOpen(partition, func(t *modelTransaction) bool { return t.write > 0 })
	rows := h.rowsAsOf(partition, len(h.writes))
	t := h.beginWrite(partition)
	f := modelFolder{partition: partition, first: t.write, last: t.write, authors: []*modelTransaction{t}}
	f.name = fmt.Sprintf("delta_%07d_%07[1]d_0000", t.write)
	switch kind := h.random.IntN(6); {
	case kind == 0 && isAlone:
		t.overwrites, f.replaces, f.first, f.name = true, true, 0, fmt.Sprintf("base_%07d", t.write)
	case h.isInsertOnly:
	case kind == 1:
		f.authors = append(f.authors, h.beginWrite(partition), h.beginWrite(partition))
		f.last = len(h.writes)
		f.name = fmt.Sprintf("delta_%07d_%07d", f.first, f.last)
	case kind <= 3 && len(rows) > 0:
		deleted := authored{rows[h.random.IntN(len(rows))].acidEvent, t.write}
		deleted.operation = acidDelete
		t.events = append(t.events[:h.random.IntN(2)], deleted)
	}
	var events []authored
	for _, author := range f.authors {
		events = append(events, author.events...)
	}
	h.addFolder(f, acidInsert, events)
	if !t.overwrites {
		h.addFolder(f, acidDelete, events)
	}
}

// compactable returns the range after a partition's base that ends before any open write, and splits no batch.
func (h *acidHistory) compactable(partition int) (first, last int) {
	settled := slices.IndexFunc(h.writes, func(t *modelTransaction) bool { return t.state == 'o' })
	if settled < 0 {
		settled = len(h.writes)
	}
	for _, f := range h.folders {
		if f.partition == partition && f.first == 0 && f.isAll('c') {
			first = max(first, f.last)
		}
		if f.partition == partition && f.last <= settled {
			last = max(last, f.last)
		}
	}
	return first + 1, last
}

// startCompaction is Hive 4's, or else Hive 3's, whose folders appear at once and name no transaction.
func (h *acidHistory) startCompaction(partition int) {
	first, last := h.compactable(partition)
	if first > last || h.isOpen(partition, func(t *modelTransaction) bool { return t.write == 0 }) {
		return
	}
	t := h.begin(partition)
	f := modelFolder{partition: partition, last: last, replaces: true, authors: []*modelTransaction{t}}
	suffix := fmt.Sprintf("_v%07d", len(h.transactions))
	isRepeated := slices.ContainsFunc(h.folders, func(other *modelFolder) bool {
		return other.partition == partition && other.last == last && (other.replaces || other.first < last)
	})
	if !h.isInsertOnly && !isRepeated && h.random.IntN(3) == 0 {
		t.state, suffix = 'c', ""
	}
	if h.random.IntN(2) == 0 {
		f.name = fmt.Sprintf("base_%07d%s", last, suffix)
		f.files = map[string][]byte{"_metadata_acid": acidMarker("compacted")}
		h.addFolder(f, acidInsert, h.rowsAsOf(partition, last))
		return
	}
	var events []authored
	for _, write := range h.writes[first-1 : last] {
		if write.partition == partition && write.state == 'c' {
			events = append(events, write.events...)
		}
	}
	f.first, f.name = first, fmt.Sprintf("delta_%07d_%07d%s", first, last, suffix)
	h.addFolder(f, acidInsert, events)
	h.addFolder(f, acidDelete, events)
}

func (h *acidHistory) endTransaction() {
	open := slices.DeleteFunc(slices.Clone(h.transactions), func(t *modelTransaction) bool { return t.state != 'o' })
	if len(open) == 0 {
		return
	}
	t := open[h.random.IntN(len(open))]
	t.state = "ccca"[h.random.IntN(4)]
	for _, f := range h.folders {
		if len(f.authors) == 1 && f.authors[0] == t {
			h.flush(f)
		}
	}
}

func (h *acidHistory) isObsolete(at int) bool {
	f := h.folders[at]
	for otherAt, other := range h.folders {
		covers := other.partition == f.partition && other.first <= f.first && f.last <= other.last
		isNewer := otherAt > at || f.last < other.last
		if covers && isNewer && other.replaces && other.isAll('c') && (f.authors == nil || !f.isAll('o')) && !slices.Equal(f.authors, other.authors) {
			return true
		}
	}
	return f.authors != nil && f.isAll('a')
}

// clean removes some files of what is obsolete, in any order. The metastore then forgets the aborts that left nothing.
func (h *acidHistory) clean() {
	for at, f := range h.folders {
		if !h.isObsolete(at) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(f.files)) {
			if h.random.IntN(3) > 0 {
				h.remove(f.path(name))
				delete(f.files, name)
			}
		}
		if len(f.files) == 0 && f.name != "" {
			h.remove(f.path(""))
		}
	}
	h.folders = slices.DeleteFunc(h.folders, func(f *modelFolder) bool { return len(f.files) == 0 })
	for _, t := range h.transactions {
		hasFiles := slices.ContainsFunc(h.folders, func(f *modelFolder) bool { return slices.Contains(f.authors, t) })
		if t.state == 'a' && !hasFiles && h.random.IntN(3) == 0 {
			*t = modelTransaction{state: 'c', write: t.write}
		}
	}
}

func (h *acidHistory) step() {
	switch partition, kind := h.random.IntN(modelPartitions), h.random.IntN(12); {
	case kind < 2:
		h.startWrite(partition)
	case kind < 4:
		h.startCompaction(partition)
	case kind < 9:
		h.endTransaction()
	default:
		h.clean()
	}
	states := func(transactions []*modelTransaction) (letters string) {
		for _, t := range transactions {
			letters += string(t.state)
		}
		return letters
	}
	h.setWrites(states(h.writes), states(h.transactions))
}

// check lets the history go on at one of a statement's calls to the store. The rows must be those of one moment.
func (h *acidHistory) check(store *interruptedStore) {
	const query = "SELECT id FROM crm.t ORDER BY CAST(id AS varchar)"
	moments := [][]string{h.ids()}
	store.countdown = 1 + h.random.IntN(4)
	store.change = func() {
		for range 8 {
			h.step()
			moments = append(moments, h.ids())
		}
	}
	got, err := h.try(query)
	store.countdown = 0
	if err != nil || !slices.ContainsFunc(moments, func(ids []string) bool { return slices.Equal(ids, got.rows) }) {
		h.Fatalf("got %q and %v, want one of %q", got.rows, err, moments)
	}
	ids, id := h.ids(), strconv.Itoa(1+h.random.IntN(h.lastID))
	h.want(query, ids...)
	h.want("SELECT count(*) FROM crm.t", strconv.Itoa(len(ids)))
	h.want("SELECT count(*) FROM (SELECT id FROM crm.t LIMIT 3)", strconv.Itoa(min(3, len(ids))))
	h.want("SELECT count(*) > 0 FROM crm.t WHERE id = "+id, strconv.FormatBool(slices.Contains(ids, id)))
}

func newAcidHistory(t *testing.T, seed uint64, warehouse string, store storage.Store) *acidHistory {
	server := metastoretest.Start(t, metastoretest.Hive3)
	l := newLakeOn(t, Config{Catalogs: []string{server.URL()}, Warehouse: warehouse, Threads: 1}, store)
	return &acidHistory{metastoreLake: metastoreLake{l, server}, random: rand.New(rand.NewPCG(seed, 0)), isInsertOnly: seed%4 == 3}
}

func (h *acidHistory) play(store *interruptedStore, rounds int) {
	h.addTransactional("t", h.config.Warehouse+"/t", "k int")
	for partition := range modelPartitions {
		h.AddPartition("crm", "t", "", strconv.Itoa(partition))
		h.originals[partition] = h.newRows(0)
		originals := &modelFolder{partition: partition, files: map[string][]byte{"000000_0": bareFile(h.originals[partition])}}
		h.folders = append(h.folders, originals)
		h.flush(originals)
	}
	h.run("CREATE INDEX i USING bloom ON crm.t (id)")
	for round := range rounds {
		h.check(store)
		if round%5 == 4 {
			h.run("UPDATE INDEX i")
		}
	}
}

func TestAcidHistoryAgainstAModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			store := &interruptedStore{Store: local.Store{}}
			h := newAcidHistory(t, seed, t.TempDir(), store)
			h.put = func(path string, data []byte) { h.write(path, data) }
			h.remove = func(path string) { must(t, os.Remove(h.path(path))) }
			h.play(store, 15)
		})
	}
}

func TestS3AcidHistory(t *testing.T) {
	store := &interruptedStore{Store: storage.New(storage.Settings{})}
	h := newAcidHistory(t, 0, s3Folder(t), store)
	h.put = func(path string, data []byte) {
		must(t, store.WriteFile(t.Context(), h.config.Warehouse+"/"+path, data))
	}
	h.remove = func(path string) { must(t, store.Remove(t.Context(), h.config.Warehouse+"/"+path)) }
	h.play(store, 3)
}
