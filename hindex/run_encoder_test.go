package hindex

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestUsualEntriesAreEncodedAsAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 300 {
		groups, rice := 1+random.IntN(1<<random.IntN(32)), uint(random.IntN(18))
		newEncoder := func() *pageEncoder { return &pageEncoder{groups: groups, width: groupBits(groups), rice: rice} }
		together, singly := newEncoder(), newEncoder()
		const high = 5 << (64 - entryGroupBits)
		entries, hash := make([]uint64, 3000), uint64(0)
		for i := range entries {
			// A few gaps have more zeros than one store takes.
			hash += 1 + random.Uint64N(1<<rice) + uint64(random.IntN(50)/49*random.IntN(70))<<rice
			group := random.IntN(groups)
			entries[i] = hash<<entryGroupBits | uint64(group)
			singly.add(high|hash, uint32(group))
		}
		together.addEntries(entries, high)
		if !bytes.Equal(together.blocks, singly.blocks) || together.entries != singly.entries || together.next != singly.next {
			t.Fatalf("round %d, with %d row groups and the Rice parameter %d: the pages differ", round, groups, rice)
		}
	}
}
