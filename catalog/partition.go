package catalog

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// pair is a key=value folder.
type pair struct {
	key  int // position among the partition columns
	text string
	null bool
}

// unescape decodes each valid %XX once. Unlike a URL's rules, Hive's keep + and a stray %.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

// keySet infers the partition columns from the folders seen so far.
type keySet struct {
	keys      []types.Field
	forms     []valueForms
	spellings []map[string]string
}

// add takes in a folder's name, and returns it as a pair if it is one.
func (s *keySet) add(folder string) (pair, bool) {
	name, text, isPair := strings.Cut(folder, "=")
	if !isPair || name == "" {
		return pair{}, false
	}
	name = unescape(name)
	p := pair{key: types.FindField(s.keys, name), text: unescape(text), null: text == nullPartition}
	if p.key < 0 {
		p.key = len(s.keys)
		s.keys = append(s.keys, types.Field{Name: name})
		s.forms = append(s.forms, valueForms{})
		s.spellings = append(s.spellings, map[string]string{})
	}
	key, forms := &s.keys[p.key], s.forms[p.key]
	if !p.null {
		forms.add(p.text)
	}
	if name != key.Name || strings.Contains(folder, "%") {
		s.spellings[p.key][p.text] = folder
	}
	// The walk takes a new pointer for a new type.
	if key.Type == nil || forms != s.forms[p.key] {
		key.Type = forms.typeOf(key.Name, s.spellings[p.key])
		s.forms[p.key] = forms
	}
	return p, true
}

// Lacks reports whether no folder in the partition's path gives the key at a position.
// Its files may then store that column themselves.
func (p *Partition) Lacks(key int) bool {
	return !slices.ContainsFunc(p.pairs, func(given pair) bool { return given.key == key })
}

// typed gives each partition its values under the present types, and returns the columns.
func (s *keySet) typed(partitions []*Partition) []types.Field {
	for _, partition := range partitions {
		partition.Values = slices.Repeat([]types.Value{{Null: true}}, len(s.keys))
		for _, p := range partition.pairs {
			if !p.null {
				// The type was inferred from this text among others, or checked against it, so it parses.
				partition.Values[p.key], _ = types.Parse(p.text, s.keys[p.key].Type)
			}
		}
	}
	return slices.Clone(s.keys)
}
