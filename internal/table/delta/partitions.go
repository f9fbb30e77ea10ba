package delta

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// partitionTexts are the partition values of an add action: names and texts in turn, each after its length. Files share them.
type partitionTexts struct{ unique.Handle[string] }

func textsOf(values map[string]string) partitionTexts {
	var encoded []byte
	for _, name := range slices.Sorted(maps.Keys(values)) {
		encoded = appendText(encoded, name)
		encoded = appendText(encoded, values[name])
	}
	return partitionTexts{unique.Make(string(encoded))}
}

func appendText[T string | []byte](dst []byte, text T) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(text)))
	return append(dst, text...)
}

// cutText undoes appendText.
func cutText(encoded string) (text, rest string) {
	length, rest := cutNumber(encoded)
	return rest[:length], rest[length:]
}

func cutNumber(encoded string) (_ int, rest string) {
	n, size := binary.Uvarint([]byte(encoded[:min(len(encoded), binary.MaxVarintLen32)]))
	return int(n), encoded[size:]
}

// of returns the text of a column, which is empty for NULL.
func (p partitionTexts) of(physical string) (found string) {
	for rest := p.Value(); rest != ""; {
		var name, text string
		name, rest = cutText(rest)
		text, rest = cutText(rest)
		if name == physical {
			return text
		}
		if strings.EqualFold(name, physical) {
			found = text
		}
	}
	return found
}

func (p partitionTexts) all() map[string]string {
	values := map[string]string{}
	for rest := p.Value(); rest != ""; {
		var name string
		name, rest = cutText(rest)
		values[name], rest = cutText(rest)
	}
	return values
}

// findPartitions gives files one partition if their values are equal, however those are spelled.
func (s *state) findPartitions() error {
	byTexts, byValues := map[partitionTexts]int32{}, map[string]int32{}
	s.partitionOf = make([]int32, len(s.files))
	for i, f := range s.files {
		at, isKnown := byTexts[f.partition]
		if !isKnown {
			partition, err := s.schema.partitionOf(f.partition)
			if err != nil {
				return corrupt("in the entry of %s, %v", f.path, err)
			}
			values := fmt.Sprintf("%#v", partition.Values)
			at, isKnown = byValues[values]
			if !isKnown {
				at = int32(len(s.partitions))
				s.partitions = append(s.partitions, partition)
			}
			byTexts[f.partition], byValues[values] = at, at
		}
		s.partitionOf[i] = at
	}
	if len(s.schema.keys) == 0 && len(s.files) == 0 {
		s.partitions = []*table.Partition{{}}
	}
	return nil
}

func (s *schema) partitionOf(texts partitionTexts) (*table.Partition, error) {
	partition := &table.Partition{IsAssigned: true}
	for i, key := range s.keys {
		text := texts.of(key.physical)
		value, err := partitionValue(text, key.sqlType)
		if err != nil {
			return nil, fmt.Errorf("the partition column %q: %w", key.name, err)
		}
		partition.Values = append(partition.Values, value)
		partition.Pairs = append(partition.Pairs, table.Pair{Key: i, Text: text, Null: value.Null})
	}
	return partition, nil
}

// Rust spells an infinity in its own way.
var infinities = map[string]string{"inf": "Infinity", "-inf": "-Infinity"}

// partitionValue takes a time without an offset to be in UTC, since the log does not record its writer's zone.
func partitionValue(text string, t *types.Type) (types.Value, error) {
	if text == "" || t.Kind == types.Unknown || text == table.NullPartition && t.Layout() != types.Bytes {
		return types.Value{Null: true}, nil
	}
	if t.IsFloat() {
		text = cmp.Or(infinities[text], text)
	}
	return types.Parse(text, t)
}
