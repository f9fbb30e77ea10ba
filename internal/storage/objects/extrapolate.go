package objects

import (
	"slices"
	"sort"
	"strings"
)

const (
	// pageFill is the share of a page that a span is cut for. The rest allows for error, which costs a round.
	pageFill = 0.8
	// grainsPerPage is how finely a forecast copies a run of names.
	grainsPerPage = 16
	// mostLevels bounds the levels of groups in a name.
	mostLevels = 8
)

// weightedName stands for the keys from it up to the next one.
type weightedName struct {
	name string
	keys float64
}

// groupLevel is the groups that a separator makes of the names that start with parent.
type groupLevel struct{ parent, separator string }

// outline is one page of the groups of a level, from a listing with the separator as its delimiter.
type outline struct {
	groupLevel
	after    string // below parent
	groups   []string
	complete bool // no group comes after these
}

// forecast guesses the names that follow a sorted sample, on the rule that a group looks like the one before it.
//
// A group is a folder, or the files whose names agree up to an underscore, as those of one query of
// Trino do. The forecast works outwards from the last name: the rest of its group, the later groups
// of the same parent, those of the parent's parent, and so on. An outline names the groups of a
// level. Where there is none, and within the innermost group, it counts on from the last name.
type forecast struct {
	pageSize int
	upTo     string // "" if there is no end
	outlines map[groupLevel]*outline
	// names starts as the sample, and grows by the guesses.
	names []weightedName
	// room is how many more keys are worth guessing.
	room float64
}

// cuts returns up to most names that are about a page apart, and the outlines that would make the next forecast better.
func (f *forecast) cuts(most int) (cuts []string, lacking []*outline) {
	sample, last := f.names, f.lastName()
	step := pageFill * float64(f.pageSize)
	f.room = step * float64(most+1)
	ends := f.groupEnds()
	innermost := ends[len(ends)-1]
	f.countOn(innermost, f.likelyRest(sample, last[:innermost]))
	for depth := len(ends) - 1; depth > 0 && !strings.HasPrefix(f.upTo, last[:ends[depth]]); depth-- {
		parent, group := last[:ends[depth-1]], last[:ends[depth]]
		level := groupLevel{parent, group[len(group)-1:]}
		o := f.outlines[level]
		if o == nil || !o.tellsOf(group) {
			lacking = append(lacking, &outline{groupLevel: level, after: group[len(parent) : len(group)-1]})
		}
		if o != nil && o.parent+o.after < group {
			f.addGroups(o.groups, group)
			if o.complete {
				continue
			}
		}
		// One group gives no hint of how the next is named.
		if siblings := withPrefix(sample, parent); !strings.HasPrefix(siblings[0].name, group) {
			f.countOn(len(parent), f.likelyRest(sample, parent)-keysIn(f.names[len(sample):]))
		}
	}
	sinceCut := 0.0
	for _, guess := range f.names[len(sample):] {
		if sinceCut > 0 && sinceCut+guess.keys/2 > step {
			cuts = append(cuts, guess.name)
			sinceCut = 0
		}
		sinceCut += guess.keys
	}
	slices.Reverse(lacking)
	return cuts, lacking
}

// tellsOf reports whether an outline is likely to have most of the groups that the next round can list.
func (o *outline) tellsOf(group string) bool {
	return o.parent+o.after < group && (o.complete || len(o.groups) == 0 || group < o.groups[len(o.groups)/2])
}

func (f *forecast) lastName() string { return f.names[len(f.names)-1].name }

// groupEnds returns the lengths of the groups that the last name is in, from 0 for all names. Groups of one key do not count.
func (f *forecast) groupEnds() []int {
	last := f.lastName()
	page := f.names[max(0, len(f.names)-f.pageSize):]
	fileName := strings.LastIndexByte(last, '/') + 1
	ends := []int{0}
	for at := 1; at < len(last) && len(ends) <= mostLevels; at++ {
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
func (f *forecast) groupsBefore(all []weightedName, group string) (previous []weightedName, meanKeys float64) {
	rest := all[:len(all)-len(withPrefix(all, group))]
	groups, keys := 0.0, 0.0
	for len(rest) > 0 && keys < 2*float64(f.pageSize) {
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

// likelyRest returns how many more keys to guess in the last group of the sample.
func (f *forecast) likelyRest(sample []weightedName, group string) float64 {
	keys := keysIn(withPrefix(sample, group))
	if group != "" {
		if _, usual := f.groupsBefore(sample, group); keys <= usual {
			return usual - keys
		}
	}
	return min(5*keys, 2*keys+3*float64(f.pageSize))
}

// addGroups adds the groups of an outline that follow the given one.
func (f *forecast) addGroups(groups []string, group string) {
	current := withPrefix(f.names, group)
	previous, meanKeys := f.groupsBefore(f.names, group)
	model := f.modelOf(current, len(group), keysIn(current))
	if previous != nil {
		model = f.modelOf(previous, len(groupLike(previous[0].name, group)), meanKeys)
		// If each group has names of its own, only a page of it will show them.
		shared := commonPrefix(previous[0].name, previous[len(previous)-1].name)
		if !strings.HasPrefix(current[0].name[len(group):], shared[len(groupLike(previous[0].name, group)):]) {
			model = []weightedName{{"", meanKeys}}
		}
	}
	for _, next := range groups {
		if next > group {
			f.addCopy(next, model)
		}
	}
}

// modelOf returns a coarse copy of names without their first bytes, which stands for the given number of keys.
func (f *forecast) modelOf(names []weightedName, skipped int, keys float64) []weightedName {
	scale := keys / keysIn(names)
	model := []weightedName{{}}
	for _, n := range names {
		if model[len(model)-1].keys*grainsPerPage >= float64(f.pageSize) {
			model = append(model, weightedName{name: n.name[skipped:]})
		}
		model[len(model)-1].keys += scale * n.keys
	}
	return model
}

// addCopy adds the names of a model below a prefix, as far as they lie ahead and there is room.
func (f *forecast) addCopy(prefix string, model []weightedName) {
	for _, n := range model {
		name := prefix + n.name
		if f.room <= 0 || f.upTo != "" && name >= f.upTo {
			return
		}
		if name > f.lastName() {
			f.names = append(f.names, weightedName{name, n.keys})
			f.room -= n.keys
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
