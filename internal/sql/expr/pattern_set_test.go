package expr

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/regex"
)

func patternSetOf(t *testing.T, kind PatternKind, patterns []string) *PatternSet {
	t.Helper()
	v := vector.New(varchar)
	for _, pattern := range patterns {
		v.AppendBytes([]byte(pattern))
	}
	set, err := NewPatternSet(kind, []*vector.Vector{v}, func(int) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func distinctCandidates(set *PatternSet, text []byte) []int32 {
	rows := set.AppendCandidates(slices.Clone(set.Unfiltered), text, new([]byte))
	slices.Sort(rows)
	return slices.Compact(rows)
}

func TestPatternSetFindsJustTheNeedlesOfAText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		needles := make([]string, 1+random.IntN(40))
		for i := range needles {
			needles[i] = randomJoin(random, 12, "a", "b", "\x00")
		}
		set := patternSetOf(t, PlainPattern, needles)
		for _, most := range []int{3, 10, 30, 2000} {
			text := []byte(randomJoin(random, most, "a", "b", "\x00"))
			var want []int32
			for i, needle := range needles {
				if bytes.Contains(text, []byte(needle)) {
					want = append(want, int32(i))
				}
			}
			if got := distinctCandidates(set, text); !slices.Equal(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", needles, text, got, want)
			}
		}
	}
}

func TestPatternSetLosesNoRegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		patterns := []string{randomRegexp(random), randomRegexp(random), randomRegexp(random)}
		set, texts := patternSetOf(t, RegexpPattern, patterns), randomTexts(random, 30)
		for i, pattern := range patterns {
			compiled, err := regex.Compile(pattern)
			for row := range texts.Len {
				text := texts.Bytes(row)
				if (err != nil || compiled.Matches(text)) && !slices.Contains(distinctCandidates(set, text), int32(i)) {
					t.Fatalf("among %q, %s is not tried on %q", patterns, pattern, text)
				}
			}
		}
	}
}

func TestPatternSetGoesByWhatItsPatternsDoNotShare(t *testing.T) {
	for kind, form := range map[PatternKind]string{LikePattern: "https://www.example.com/%%id=%d;", RegexpPattern: `(?i)^https://www\.example\.com/.*id=%d;`} {
		var patterns []string
		for id := range 2000 {
			patterns = append(patterns, fmt.Sprintf(form, id))
		}
		got := distinctCandidates(patternSetOf(t, kind, patterns), []byte("https://www.example.com/a?id=77;"))
		if !slices.Equal(got, []int32{77}) {
			t.Errorf("%s: %d candidates", form, len(got))
		}
	}
}

func TestPatternSetKeepsFewRepeatsOfALongText(t *testing.T) {
	rows := patternSetOf(t, PlainPattern, []string{"a", "aa"}).AppendCandidates(nil, []byte(strings.Repeat("a", 100_000)), nil)
	if len(rows) < 2 || len(rows) > 1000 {
		t.Errorf("%d candidates", len(rows))
	}
}
