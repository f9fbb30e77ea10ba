package objects

import (
	"slices"
	"sort"
	"strings"
)

const (
	// pageFill is the share of a page that a range is split for. The rest allows for error, which costs a round.
	pageFill = 0.8
	// stepsPerPage is how finely an extrapolation copies a run of names.
	stepsPerPage = 16
	// maxLevels bounds the levels of groups in a name.
	maxLevels = 8
)

// weightedName stands for the keys from it up to the next one.
type weightedName struct {
	name string
	keys float64
}

// groupLevel is the groups that a separator makes of the names that start with parent.
type groupLevel struct{ parent, separator string }

// groupListing is one page of the groups of a level, from a listing with the separator as its delimiter.
type groupListing struct {
	groupLevel
	after    string // below parent
	groups   []string
	complete bool // no group comes after these
}

// extrapolation predicts the names that follow a sorted sample, on the rule that a group looks like the one before it.
//
// A group is a folder, or the files whose names agree up to an underscore, as those of one query of
// Trino do. The extrapolation works outwards from the last name: the rest of its group, the later groups
// of the same parent, those of the parent's parent, and so on. A group listing names the groups of a
// level. Where there is none, and within the innermost group, it counts up from the last name.
type extrapolation struct {
	pageSize      int
	upTo          string // "" if there is no end
	groupListings map[groupLevel]*groupListing
	// names starts as the sample, and grows by the predicted ones.
	names []weightedName
	// room is how many more keys are worth predicting.
	room float64
}

// splits returns at most so many names that are about a page apart,
// and the group listings that would make the next extrapolation better.
func (e *extrapolation) splits(most int) (splits []string, missing []*groupListing) {
	sample, last := e.names, e.lastName()
	step := pageFill * float64(e.pageSize)
	e.room = step * float64(most+1)
	ends := e.groupEnds()
	innermost := ends[len(ends)-1]
	e.countUp(innermost, e.likelyRest(sample, last[:innermost]))
	for depth := len(ends) - 1; depth > 0 && !strings.HasPrefix(e.upTo, last[:ends[depth]]); depth-- {
		parent, group := last[:ends[depth-1]], last[:ends[depth]]
		level := groupLevel{parent, group[len(group)-1:]}
		g := e.groupListings[level]
		if g == nil || !g.covers(group) {
			missing = append(missing, &groupListing{groupLevel: level, after: group[len(parent) : len(group)-1]})
		}
		if g != nil && g.parent+g.after < group {
			e.addGroups(g.groups, group)
			if g.complete {
				continue
			}
		}
		// One group gives no hint of how the next is named.
		if siblings := withPrefix(sample, parent); !strings.HasPrefix(siblings[0].name, group) {
			e.countUp(len(parent), e.likelyRest(sample, parent)-keysIn(e.names[len(sample):]))
		}
	}
	sinceSplit := 0.0
	for _, predicted := range e.names[len(sample):] {
		if sinceSplit > 0 && sinceSplit+predicted.keys/2 > step {
			splits = append(splits, predicted.name)
			sinceSplit = 0
		}
		sinceSplit += predicted.keys
	}
	slices.Reverse(missing)
	return splits, missing
}

// covers reports whether a group listing is likely to have most of the groups that the next round can list.
func (g *groupListing) covers(group string) bool {
	return g.parent+g.after < group && (g.complete || len(g.groups) == 0 || group < g.groups[len(g.groups)/2])
}

func (e *extrapolation) lastName() string { return e.names[len(e.names)-1].name }

// groupEnds returns the lengths of the groups that the last name is in, from 0 for all names. Groups of one key do not count.
func (e *extrapolation) groupEnds() []int {
	last := e.lastName()
	page := e.names[max(0, len(e.names)-e.pageSize):]
	fileName := strings.LastIndexByte(last, '/') + 1
	ends := []int{0}
	for at := 1; at < len(last) && len(ends) <= maxLevels; at++ {
		if last[at] != '/' && (last[at] != '_' || at < fileName) {
			continue
		}
		groups := 0
		for rest := page; len(rest) > 0; groups++ {
			rest = rest[:len(rest)-len(lastGroup(rest, last[:at+1]))]
		}
		if 2*groups > len(page) {
			break
		}
		ends = append(ends, at+1)
	}
	return ends
}

// groupLike returns the start of a name that has as many separators as the given group.
func groupLike(name, group string) string {
	separator := group[len(group)-1:]
	end := 0
	for range strings.Count(group, separator) {
		at := strings.Index(name[end:], separator)
		if at < 0 {
			return name
		}
		end += at + 1
	}
	return name[:end]
}

// lastGroup returns the names at the end that make one group, at the depth of the given one.
func lastGroup(names []weightedName, like string) []weightedName {
	return withPrefix(names, groupLike(names[len(names)-1].name, like))
}

// withPrefix returns the names at the end that have a prefix, which the last one must have.
func withPrefix(names []weightedName, prefix string) []weightedName {
	return names[sort.Search(len(names)-1, func(i int) bool { return names[i].name >= prefix }):]
}

func keysIn(names []weightedName) (keys float64) {
	for _, n := range names {
		keys += n.keys
	}
	return keys
}

// groupsBefore returns the group that comes before the last one, and the mean size of it and those just before it.
func (e *extrapolation) groupsBefore(all []weightedName, group string) (previous []weightedName, meanKeys float64) {
	rest := all[:len(all)-len(withPrefix(all, group))]
	groups, keys := 0.0, 0.0
	for len(rest) > 0 && keys < 2*float64(e.pageSize) {
		names := lastGroup(rest, group)
		rest = rest[:len(rest)-len(names)]
		if previous == nil {
			previous = names
		}
		groups++
		keys += keysIn(names)
	}
	return previous, keys / max(1, groups)
}

// likelyRest returns how many more keys to expect in the last group of the sample.
func (e *extrapolation) likelyRest(sample []weightedName, group string) float64 {
	keys := keysIn(withPrefix(sample, group))
	if group != "" {
		if _, usual := e.groupsBefore(sample, group); keys <= usual {
			return usual - keys
		}
	}
	return min(5*keys, 2*keys+3*float64(e.pageSize))
}

// addGroups adds the groups of a group listing that follow the given one.
func (e *extrapolation) addGroups(groups []string, group string) {
	current := withPrefix(e.names, group)
	previous, meanKeys := e.groupsBefore(e.names, group)
	model := e.modelOf(current, len(group), keysIn(current))
	if previous != nil {
		model = e.modelOf(previous, len(groupLike(previous[0].name, group)), meanKeys)
		// If each group has names of its own, only a page of it will show them.
		shared := commonPrefix(previous[0].name, previous[len(previous)-1].name)
		if !strings.HasPrefix(current[0].name[len(group):], shared[len(groupLike(previous[0].name, group)):]) {
			model = []weightedName{{"", meanKeys}}
		}
	}
	for _, next := range groups {
		if next > group {
			e.addCopy(next, model)
		}
	}
}

// modelOf returns a coarse copy of names without their first bytes, which stands for the given number of keys.
func (e *extrapolation) modelOf(names []weightedName, skipped int, keys float64) []weightedName {
	scale := keys / keysIn(names)
	model := []weightedName{{}}
	for _, n := range names {
		if model[len(model)-1].keys*stepsPerPage >= float64(e.pageSize) {
			model = append(model, weightedName{name: n.name[skipped:]})
		}
		model[len(model)-1].keys += scale * n.keys
	}
	return model
}

// addCopy adds the names of a model below a prefix, as far as they lie ahead and there is room.
func (e *extrapolation) addCopy(prefix string, model []weightedName) {
	for _, n := range model {
		name := prefix + n.name
		if e.room <= 0 || e.upTo != "" && name >= e.upTo {
			return
		}
		if name > e.lastName() {
			e.names = append(e.names, weightedName{name, n.keys})
			e.room -= n.keys
		}
	}
}

func commonPrefix(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}
