package objects

import (
	"testing"
)

// One page after another, each of these tables takes about 21 rounds.
func TestUsualTablesAreListedInFewRounds(t *testing.T) {
	n := newNamer(1)
	regions := []string{"region=africa/", "region=america/", "region=asia/", "region=europe/", "region=middle east/"}
	writes := func(count int) []string { return make([]string, count) }
	uneven := func(files func(int) []string) func(int) []string {
		return func(count int) []string { return files(count/4 + n.IntN(count*3/2+1)) }
	}
	for _, c := range []struct {
		name   string
		files  func(count int) []string
		rounds int
	}{
		{"Spark", n.spark, 3},
		{"Spark, 100 jobs", each(writes(100), n.spark), 3},
		{"Spark, 5000 jobs", each(writes(5000), n.spark), 3},
		{"Hive", n.hive, 3},
		{"random", n.random, 3},
		{"Trino", n.trino(1), 3},
		{"Trino, 5 queries", each(writes(5), n.trino(300)), 4},
		{"Trino, 5 queries in a day", each(writes(5), n.trino(1)), 4},
		{"Trino, 40 queries", each(writes(40), n.trino(300)), 4},
		{"Trino, 500 queries", each(writes(500), n.trino(300)), 4},
		{"Trino, 500 queries in a week", each(writes(500), n.trino(7)), 5},
		{"Trino, 20000 queries", each(writes(20000), n.trino(300)), 4},
		{"200 days", each(days(200), n.spark), 3},
		{"200 uneven days", each(days(200), uneven(n.spark)), 4},
		{"2000 days", each(days(2000), n.trino(300)), 4},
		{"5000 days", each(days(5000), n.hive), 4},
		{"20000 days", each(days(20000), n.spark), 4},
		{"4000 numbers", each(folders("customer_id=%d/", 4000), n.spark), 4},
		{"20 numbers", each(folders("p=%d/", 20), n.spark), 4},
		{"2 regions", each(regions[:2], n.spark), 4},
		{"5 regions", each(regions, n.spark), 4},
		{"5 uneven regions", each(regions, uneven(n.spark)), 4},
		{"5 regions, random", each(regions, n.random), 4},
		{"5 regions, Trino", each(regions, n.trino(300)), 4},
		{"days and hours", each(days(40), each(folders("hour=%02d/", 24), n.spark)), 4},
		{"days and regions", each(days(400), each(regions, n.trino(300))), 4},
		{"regions and days", each(regions, each(days(400), n.spark)), 4},
		{"years and months", each(folders("year=202%d/", 4), each(folders("month=%d/", 12), n.hive)), 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			bucket := newListedBucket(c.files(20000), 1000)
			m := newMock(t, bucket.answer)
			l := m.lister.newRangeListing("t/", "", allPages)
			must(t, l.advance(m.ctx, l.ranges[0]))
			rounds := 1
			for ; !l.isDone(); rounds++ {
				must(t, l.round(m.ctx))
			}
			if rounds > c.rounds || !l.rangesMeet() {
				t.Errorf("took %d rounds, want %d", rounds, c.rounds)
			}
		})
	}
}
