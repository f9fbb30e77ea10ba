package fault

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns `; did you mean "x"?` for the candidate nearest to name, or "" if none is near.
// It allows one slip in three characters, since two turn a short word into any other.
func Suggest(name string, candidates []string) string {
	name = strings.ToLower(Shorten(name))
	length := utf8.RuneCountInString(name)
	best, fewest := "", max(1, length/3)+1
	for _, candidate := range candidates {
		count := slips(name, strings.ToLower(candidate))
		if count < fewest && count < length {
			best, fewest = candidate, count
		}
	}
	if best == "" {
		return ""
	}
	return `; did you mean "` + best + `"?`
}

// slips is the edit distance, except that two neighbours typed in the wrong order are one slip.
func slips(typed, meant string) int {
	distance := levenshtein.ComputeDistance(typed, meant)
	if distance != 2 {
		return distance
	}
	letters := []rune(typed)
	for i := range len(letters) - 1 {
		swapped := slices.Clone(letters)
		slices.Reverse(swapped[i : i+2])
		if string(swapped) == meant {
			return 1
		}
	}
	return distance
}
