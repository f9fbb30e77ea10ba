package types

import "strconv"

// UniqueNames gives a repeated name the first of the suffixes _2, _3, … that no other has.
func UniqueNames(names []string) []string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	unique, lastSuffix := make([]string, len(names)), make(map[string]int, len(names))
	for i, original := range names {
		name, suffix := original, lastSuffix[original]
		for suffix > 0 && taken[name] {
			suffix++
			name = original + "_" + strconv.Itoa(suffix)
		}
		unique[i], taken[name], lastSuffix[original] = name, true, max(suffix, 1)
	}
	return unique
}
