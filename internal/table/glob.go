package table

import (
	"path"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// anyDepth is the part of a glob that matches any number of folders.
const anyDepth = "**"

// Glob picks some of the files below a folder. One that matches a subfolder takes all that is in it.
// A nil Glob takes every file. It is immutable.
type Glob struct {
	text string
	// parts has a pattern of path.Match for each level, or anyDepth, which is never the last.
	parts []string
	// next are the parts that a name in the folder may match, in order.
	// Following them all at once keeps the work linear in the number of anyDepth.
	next []int
}

// HasWildcard reports whether a path can be meant as a glob.
func HasWildcard(path string) bool { return strings.ContainsAny(path, "*?[") }

// ParseGlob takes a pattern that is relative to a folder.
func ParseGlob(text string) (*Glob, error) {
	g := &Glob{text: text}
	names := strings.Split(text, "/")
	for i, name := range names {
		switch {
		case i == len(names)-1 && (name == "" || name == "." || name == anyDepth):
			name = "*"
		case name == "" || name == ".":
			continue
		case name == "..":
			return nil, fault.New(fault.ErrInvalid, ".. cannot follow a wildcard")
		case name != anyDepth && strings.Contains(name, anyDepth):
			return nil, fault.New(fault.ErrInvalid, "** must stand alone between slashes, as in **/*.parquet")
		}
		part := asMatchPattern(name)
		if _, err := path.Match(part, ""); err != nil {
			return nil, fault.New(fault.ErrInvalid, "%q has a [ that starts no set such as [abc], [0-9] or [!a]; write [[] for the character itself", name)
		}
		g.parts = append(g.parts, part)
	}
	g.next = g.appendNext(nil, 0)
	return g, nil
}

// asMatchPattern spells the shell's [!a] as path.Match does. A backslash is itself, as it is in the rest of a path.
func asMatchPattern(name string) string {
	pattern := []byte(strings.ReplaceAll(name, `\`, `\\`))
	isInSet := false
	for i, c := range pattern {
		if c == '[' && !isInSet && i+1 < len(pattern) && pattern[i+1] == '!' {
			pattern[i+1] = '^'
		}
		isInSet = c == '[' || isInSet && c != ']'
	}
	return string(pattern)
}

// appendNext adds a part, and those that follow if it matches no folder at all.
func (g *Glob) appendNext(next []int, part int) []int {
	for ; ; part++ {
		if len(next) == 0 || part > next[len(next)-1] {
			next = append(next, part)
		}
		if g.parts[part] != anyDepth {
			return next
		}
	}
}

// String returns the whole pattern as it was written.
func (g *Glob) String() string {
	if g == nil {
		return ""
	}
	return g.text
}

// TakesAll reports whether every file below the folder matches.
func (g *Glob) TakesAll() bool { return g == nil || g.lastPart() == "*" }

// EntersAll reports whether every folder below may hold a match.
func (g *Glob) EntersAll() bool {
	return g.TakesAll() || slices.ContainsFunc(g.next, func(part int) bool { return g.parts[part] == anyDepth })
}

// lastPart returns the end of the pattern if that applies to the names in the folder, or else "".
func (g *Glob) lastPart() string {
	if last := len(g.parts) - 1; g.next[len(g.next)-1] == last {
		return g.parts[last]
	}
	return ""
}

// Takes reports whether a file or subfolder of the folder matches.
func (g *Glob) Takes(name string) bool { return g.TakesAll() || matches(g.lastPart(), name) }

// Enter returns the glob for a subfolder, if that can hold a match.
func (g *Glob) Enter(name string) (inner *Glob, mayMatch bool) {
	if g.Takes(name) {
		return nil, true
	}
	var next []int
	for _, part := range g.next {
		if g.parts[part] == anyDepth {
			next = g.appendNext(next, part)
		} else if matches(g.parts[part], name) {
			next = g.appendNext(next, part+1)
		}
	}
	if next == nil {
		return nil, false
	}
	return &Glob{text: g.text, parts: g.parts, next: next}, true
}

// TakesPath is Takes for a file at any depth.
func (g *Glob) TakesPath(relative string) bool {
	name, rest, isDeeper := strings.Cut(relative, "/")
	if !isDeeper {
		return g.Takes(name)
	}
	inner, mayMatch := g.Enter(name)
	return mayMatch && inner.TakesPath(rest)
}

func matches(part, name string) bool {
	isMatch, _ := path.Match(part, name) // ParseGlob has checked it
	return isMatch
}
