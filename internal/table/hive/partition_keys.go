package hive

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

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
func (s *keySet) add(folder string) (table.Pair, bool) {
	name, text, isPair := strings.Cut(folder, "=")
	if !isPair || name == "" {
		return table.Pair{}, false
	}
	name = unescape(name)
	p := table.Pair{Key: types.FindField(s.keys, name), Text: unescape(text), Null: text == table.NullPartition}
	if p.Key < 0 {
		p.Key = len(s.keys)
		s.keys = append(s.keys, types.Field{Name: name})
		s.forms = append(s.forms, valueForms{})
		s.spellings = append(s.spellings, map[string]string{})
	}
	key, forms := &s.keys[p.Key], s.forms[p.Key]
	if !p.Null {
		forms.add(p.Text)
	}
	if name != key.Name || strings.Contains(folder, "%") {
		s.spellings[p.Key][p.Text] = folder
	}
	// The walk takes a new pointer for a new type.
	if key.Type == nil || forms != s.forms[p.Key] {
		key.Type = forms.typeOf(key.Name, s.spellings[p.Key])
		s.forms[p.Key] = forms
	}
	return p, true
}

// typed gives each partition its values under the present types, and returns the columns.
func (s *keySet) typed(partitions []*table.Partition) []types.Field {
	for _, partition := range partitions {
		partition.Values = slices.Repeat([]types.Value{{Null: true}}, len(s.keys))
		for _, p := range partition.Pairs {
			if !p.Null {
				// The type was inferred from this text among others, or checked against it, so it parses.
				partition.Values[p.Key], _ = types.Parse(p.Text, s.keys[p.Key].Type)
			}
		}
	}
	return slices.Clone(s.keys)
}
