package engine

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// acidPartition writes a partition as Hive would, and knows its rows.
type acidPartition struct {
	*lake
	random *rand.Rand
	dir    string

	live      []acidEvent
	write     int
	baseWrite int
	sinceBase []acidEvent
	hasLoaded bool     // bare rows lie in a delta, so Hive would not make a minor compaction
	deltas    []string // since the base
	older     []string // the base or the originals
	obsolete  []string
}

const (
	modelBuckets = 2
	modelIDs     = 30
)

// writeEvents writes a folder, unless it would be an empty delta, and returns its name in a list.
func (p *acidPartition) writeEvents(folder string, events []acidEvent) []string {
	events = slices.SortedFunc(slices.Values(events), func(a, b acidEvent) int {
		return cmp.Or(a.write-b.write, a.statement-b.statement, a.number-b.number)
	})
	for bucket := range modelBuckets {
		own := slices.DeleteFunc(slices.Clone(events), func(e acidEvent) bool { return e.bucket != bucket })
		if len(own) > 0 {
			p.lake.write(fmt.Sprintf("%s/%s/bucket_%05d", p.dir, folder, bucket), eventFile(p.random.IntN(3) > 0, own...))
		}
	}
	if len(events) > 0 && p.random.IntN(2) == 0 {
		p.lake.write(p.dir+"/"+folder+"/_orc_acid_version", []byte("2"))
	}
	return []string{folder}
}

// writeBare writes files of bare rows, and returns their paths.
func (p *acidPartition) writeBare(folder string, statement int) (paths []string) {
	for bucket := range modelBuckets {
		number := 0
		for _, suffix := range []string{"", "_copy_1", "_copy_10", "_copy_2"}[:1+p.random.IntN(4)] {
			ids := p.random.Perm(modelIDs)[:1+p.random.IntN(6)]
			for _, id := range ids {
				p.live = append(p.live, acidEvent{acidInsert, p.write, bucket, statement, number, id})
				number++
			}
			path := filepath.Join(folder, fmt.Sprintf("%06d_0%s", bucket, suffix))
			p.lake.write(p.dir+"/"+path, idFile(ids...))
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *acidPartition) deltaName(statement int) string {
	return fmt.Sprintf("delta_%07d_%07d_%04d", p.write, p.write, statement)
}

func (p *acidPartition) insert(statement int) {
	var events []acidEvent
	var numbers [modelBuckets]int
	for range 1 + p.random.IntN(12) {
		bucket := p.random.IntN(modelBuckets)
		events = append(events, acidEvent{acidInsert, p.write, bucket, statement, numbers[bucket], p.random.IntN(modelIDs)})
		numbers[bucket]++
	}
	p.live = append(p.live, events...)
	p.sinceBase = append(p.sinceBase, events...)
	p.deltas = append(p.deltas, p.writeEvents(p.deltaName(statement), events)...)
}

func (p *acidPartition) deleteSome(statement int) {
	var events, kept []acidEvent
	for _, e := range p.live {
		if p.random.IntN(3) > 0 {
			kept = append(kept, e)
			continue
		}
		e.operation = acidDelete
		events = append(events, e)
	}
	p.live = kept
	p.sinceBase = append(p.sinceBase, events...)
	p.deltas = append(p.deltas, p.writeEvents("delete_"+p.deltaName(statement), events)...)
}

func (p *acidPartition) visibility() string {
	if p.random.IntN(2) == 0 {
		return ""
	}
	return fmt.Sprintf("_v%07d", 100+p.write)
}

func (p *acidPartition) compactMinor() {
	name := fmt.Sprintf("delta_%07d_%07d%s", p.baseWrite+1, p.write, p.visibility())
	byOperation := map[int][]acidEvent{}
	for _, e := range p.sinceBase {
		byOperation[e.operation] = append(byOperation[e.operation], e)
	}
	p.obsolete = append(p.obsolete, p.deltas...)
	p.deltas = append(p.writeEvents(name, byOperation[acidInsert]), p.writeEvents("delete_"+name, byOperation[acidDelete])...)
}

func (p *acidPartition) compactMajor() {
	name := fmt.Sprintf("base_%07d%s", p.write, p.visibility())
	p.obsolete = slices.Concat(p.obsolete, p.deltas, p.older)
	p.older = p.writeEvents(name, p.live)
	p.lake.write(p.dir+"/"+name+"/_metadata_acid", []byte(`{"thisFileVersion":"0","dataFormat":"compacted"}`))
	p.baseWrite, p.deltas, p.sinceBase, p.hasLoaded = p.write, nil, nil, false
}

// step commits one transaction. Then it may compact, and the cleaner does a part of its work.
func (p *acidPartition) step() {
	p.write++
	for statement := range 1 + p.random.IntN(2) {
		switch p.random.IntN(7) {
		case 0, 1:
			p.insert(statement)
		case 2, 3:
			p.deleteSome(statement)
		case 4, 5: // an update
			p.deleteSome(statement)
			p.insert(statement)
		default:
			p.writeBare(p.deltaName(statement), statement)
			p.deltas = append(p.deltas, p.deltaName(statement))
			p.hasLoaded = true
		}
	}
	switch choice := p.random.IntN(6); {
	case choice == 0 && len(p.live) > 0:
		p.compactMajor()
	case choice <= 2 && !p.hasLoaded:
		p.compactMinor()
	}
	for _, path := range p.obsolete {
		if p.random.IntN(4) == 0 {
			must(p, os.RemoveAll(filepath.Join(p.config.Warehouse, p.dir, path)))
		}
	}
}

func TestAcidAgainstAModel(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			indexed := newLake(t, Config{TrustFolders: true, Threads: 1 + random.IntN(4)})
			plain := newLake(t, Config{TrustFolders: true, Warehouse: indexed.config.Warehouse, NoIndex: true})
			var partitions []*acidPartition
			for k := range 2 {
				p := &acidPartition{lake: indexed, random: random, dir: fmt.Sprint("t/k=", k)}
				if random.IntN(2) == 0 {
					p.older = p.writeBare("", 0)
				}
				p.write++
				p.insert(0)
				partitions = append(partitions, p)
			}
			indexed.run("CREATE INDEX i USING " + valueKinds[seed%2] + " ON t (id)")
			for range 12 {
				partitions[random.IntN(len(partitions))].step()
				if random.IntN(3) == 0 {
					indexed.run("UPDATE INDEX i")
				}
				sought := random.IntN(modelIDs)
				checkAcidRows(indexed, partitions, sought)
				checkAcidRows(plain, partitions, sought)
			}
		})
	}
}

func checkAcidRows(l *lake, partitions []*acidPartition, sought int) {
	l.Helper()
	var all, found []string
	for k, p := range partitions {
		for _, e := range slices.SortedFunc(slices.Values(p.live), func(a, b acidEvent) int { return a.id - b.id }) {
			row := fmt.Sprint(e.id, "|", k)
			all = append(all, row)
			if e.id == sought {
				found = append(found, row)
			}
		}
	}
	l.want("SELECT * FROM t ORDER BY k, id", all...)
	l.want(fmt.Sprint("SELECT * FROM t WHERE id = ", sought), found...)
	l.want("SELECT count(*) FROM t", fmt.Sprint(len(all)))
	l.want("SELECT count(*) FROM t WHERE k = 1", fmt.Sprint(len(partitions[1].live)))
	l.want("SELECT count(*) FROM (SELECT id FROM t LIMIT 9) x", fmt.Sprint(min(9, len(all))))
}
