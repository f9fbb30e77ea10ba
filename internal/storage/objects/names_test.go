package objects

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// namer makes the names of files as their writers do.
type namer struct{ *rand.Rand }

func newNamer(seed uint64) namer { return namer{rand.New(rand.NewPCG(seed, 0))} }

func (n namer) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", n.Uint32(), n.IntN(1<<16), n.IntN(1<<12), n.IntN(1<<12), n.Int64N(1<<48))
}

func numbered(count int, name func(i int) string) (names []string) {
	for i := range count {
		names = append(names, name(i))
	}
	return names
}

func (n namer) spark(count int) []string {
	job := n.uuid()
	return numbered(count, func(i int) string { return fmt.Sprintf("part-%05d-%s-c000.snappy.orc", i, job) })
}

func (namer) hive(count int) []string {
	return numbered(count, func(i int) string { return fmt.Sprintf("%06d_0", i) })
}

func (n namer) random(count int) []string {
	return numbered(count, func(int) string { return n.uuid() + ".parquet" })
}

// trino returns the files of one query, which ran within the given number of days.
func (n namer) trino(days int) func(count int) []string {
	return func(count int) []string {
		started := time.Date(2024, 1, 5, 0, 0, n.IntN(days*86400), 0, time.UTC)
		query := fmt.Sprintf("%s_%05d_abcde_", started.Format("20060102_150405"), n.IntN(100000))
		return numbered(count, func(int) string { return query + n.uuid() })
	}
}

// each divides files evenly among folders, or among writes to one folder if the names are empty.
func each(folders []string, files func(count int) []string) func(count int) []string {
	return func(count int) (names []string) {
		for _, folder := range folders {
			for _, name := range files(count / len(folders)) {
				names = append(names, folder+name)
			}
		}
		return names
	}
}

func days(count int) []string {
	return numbered(count, func(i int) string { return time.Date(2011, 3, 5+i, 0, 0, 0, 0, time.UTC).Format("day=2006-01-02/") })
}

func folders(format string, count int) []string {
	return numbered(count, func(i int) string { return fmt.Sprintf(format, i+1) })
}
