package delta

import (
	"net/url"
	"slices"
	"strings"
)

// A field keeps its physical name when it is renamed, and when the table begins to map its columns. So a key is made of those.

func (f *field) keyPart() string { return url.QueryEscape(strings.ToLower(f.physical)) }

// FieldKey implements table.FieldIDs.
func (s *schema) FieldKey(path []string) string {
	parts := []string{url.QueryEscape(s.tableID)}
	for depth := range path {
		f := s.root.below(path[:depth+1])
		if f == nil {
			return ""
		}
		parts = append(parts, f.keyPart())
	}
	return strings.Join(parts, "#")
}

// FieldPath implements table.FieldIDs.
func (s *schema) FieldPath(key string) (path []string, isOurs bool) {
	rest, isOurs := strings.CutPrefix(key, url.QueryEscape(s.tableID)+"#")
	if !isOurs {
		return nil, false
	}
	f := s.root
	for part := range strings.SplitSeq(rest, "#") {
		at := slices.IndexFunc(f.children, func(child *field) bool { return child.keyPart() == part })
		if at < 0 {
			// Without column mapping no field is renamed, and a rewrite that turned it off has changed every physical name.
			return nil, s.mode != modeNone
		}
		f = f.children[at]
		path = append(path, f.name)
	}
	return path, true
}
