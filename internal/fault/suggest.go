package fault

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns `; did you mean "x"?` for the candidate nearest to name, or "" if none is near.
func Suggest(name string, candidates []string) string {
	name = strings.ToLower(Shorten(name))
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if distance < bestDistance && distance < len(name) {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return `; did you mean "` + best + `"?`
}
