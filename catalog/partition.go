package catalog

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/types"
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
	keys  []types.Field
	forms []valueForms
}

// valueForms records which forms some value of a key does not have.
type valueForms struct{ seen, notInteger, notDigits, notDate bool }

var digitsType = &types.Type{Kind: types.Varchar, Digits: true}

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
		s.keys, s.forms = append(s.keys, types.Field{Name: name}), append(s.forms, valueForms{})
	}
	forms := &s.forms[p.key]
	if !p.null {
		n, notNumber := strconv.ParseInt(p.text, 10, 64)
		_, notDate := time.Parse(time.DateOnly, p.text)
		digits := strings.TrimPrefix(p.text, "-")
		forms.seen = true
		forms.notInteger = forms.notInteger || notNumber != nil || strconv.FormatInt(n, 10) != p.text
		forms.notDigits = forms.notDigits || digits == "" || len(digits) > types.MaxPrecision || !types.AllDigits(digits)
		forms.notDate = forms.notDate || notDate != nil
	}
	s.keys[p.key].Type = forms.typeOf()
	return p, true
}

func (f valueForms) typeOf() *types.Type {
	switch {
	case !f.seen:
		// Only NULLs so far: text that may be compared with a number rules out the least.
		return digitsType
	case !f.notInteger:
		return types.Of(types.BigInt)
	case !f.notDigits:
		return digitsType
	case !f.notDate:
		return types.Of(types.Date)
	default:
		return types.Of(types.Varchar)
	}
}

// typed gives each partition its values under the present types, and returns the columns.
func (s *keySet) typed(partitions []*Partition) []types.Field {
	for _, partition := range partitions {
		partition.Values = slices.Repeat([]types.Value{{Null: true}}, len(s.keys))
		for _, p := range partition.pairs {
			if !p.null {
				// The type was inferred from this text among others, so it parses.
				partition.Values[p.key], _ = types.Parse(p.text, s.keys[p.key].Type)
			}
		}
	}
	return slices.Clone(s.keys)
}
