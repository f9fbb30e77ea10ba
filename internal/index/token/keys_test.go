package token

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/words"
	"github.com/minisql/minisql/internal/sql/words/wordstest"
)

func partsOfText(text string) (parts []string) {
	new(words.Forms).Each([]byte(text), func(folded []byte) {
		eachPart(folded, func(part []byte) { parts = append(parts, string(part)) })
	})
	return parts
}

func TestPartsAreThoseOfTheFormat(t *testing.T) {
	for text, want := range map[string]string{
		"ip 192.0.2.1:80":       "ip 192 0 2 1 192.0.2.1 80 0.2.1:80",
		"Jo.Ann@Example.com":    "jo ann example jo.ann@example com example.com",
		"user4100123@a.b ORD-1": "user4100123 a b ord 1",
		"王小明 a%20b":             "王 小 王小 明 小明 a 20b 王 小 王小 明 小明 a b",
	} {
		if got := strings.Join(partsOfText(text), " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTextHasAllThePartsOfAValueInIt(t *testing.T) {
	random := rand.New(rand.NewPCG(25, 2))
	longParts := 0
	for range 200_000 {
		text := wordstest.Text(random)
		set, row := words.NewSet(wordstest.Part(random, text)), vector.New(types.Of(types.Varchar))
		row.AppendBytes([]byte(text))
		if len(set.Matches(row)) == 0 {
			continue
		}
		stored := partsOfText(text)
		for _, part := range partsOfValue(set.Values()[0]) {
			if !slices.Contains(stored, string(part)) {
				t.Fatalf("%q is in %q, which lacks its part %q", set.Values()[0], text, part)
			}
			if strings.ContainsAny(string(part), "@.") {
				longParts++
			}
		}
	}
	if longParts < 500 {
		t.Errorf("only %d runs and addresses were tried", longParts)
	}
}
