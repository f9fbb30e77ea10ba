package iceberg

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/data/types"
)

type partitionSpec struct {
	ID     int              `json:"spec-id"`
	Fields []partitionField `json:"fields"`
}

type partitionField struct {
	Name      string `json:"name"`
	Transform string `json:"transform"`
	SourceID  int    `json:"source-id"`
}

// UnmarshalJSON gives a transform of several arguments no source, so that it says nothing of any field.
func (f *partitionField) UnmarshalJSON(data []byte) error {
	const noSource = math.MinInt
	type plain partitionField
	recorded := struct {
		plain
		SourceIDs []int `json:"source-ids"`
	}{plain: plain{SourceID: noSource}}
	err := json.Unmarshal(data, &recorded)
	*f = partitionField(recorded.plain)
	switch {
	case len(recorded.SourceIDs) == 1:
		f.SourceID = recorded.SourceIDs[0]
	case len(recorded.SourceIDs) > 1:
		f.SourceID = noSource
	}
	return err
}

const identity = "identity"

// partition is a value for each field of a spec.
type partition struct {
	specID int
	fields []partitionField
	values []types.Value
	// key is the same for equal partitions of one spec, whatever manifests they come from.
	key string
}

// isWholeTable reports whether the spec is unpartitioned. Version 1 drops a field by making it void.
func (p *partition) isWholeTable() bool {
	return !slices.ContainsFunc(p.fields, func(f partitionField) bool { return f.Transform != "void" })
}

func (p *partition) setKey() { p.key = fmt.Sprintf("%d %#v", p.specID, p.values) }

// identityValue returns the value that a field has throughout the partition, if the spec says so.
func (p *partition) identityValue(id int) (types.Value, bool) {
	for i, f := range p.fields {
		if f.SourceID == id && f.Transform == identity {
			return p.values[i], true
		}
	}
	return types.Value{Null: true}, false
}

// transformed returns a field's value under a transform such as bucket[16], and the number in the brackets. NULL is not found.
func (p *partition) transformed(f *field, transform string) (_ types.Value, parameter int64, found bool) {
	for i, by := range p.fields {
		name, rest, _ := strings.Cut(by.Transform, "[")
		if by.SourceID != f.id || name != transform || p.values[i].Null {
			continue
		}
		parameter, err := strconv.ParseInt(strings.TrimSuffix(rest, "]"), 10, 32)
		return p.values[i], parameter, err == nil && parameter > 0
	}
	return types.Value{}, 0, false
}

// resultType returns the type of a partition field's values. It is the unknown one for a transform that we do not know.
func (m *metadata) resultType(f partitionField) *types.Type {
	source := m.fields[f.SourceID]
	switch name, _, _ := strings.Cut(f.Transform, "["); {
	case source != nil && (name == identity || name == "truncate"):
		return source.sqlType
	case name == "day":
		return types.Of(types.Date)
	case name == "bucket" || name == "year" || name == "month" || name == "hour":
		return types.Of(types.Integer)
	default:
		return types.Of(types.Unknown)
	}
}

// partitionReader reads the partitions of one manifest.
type partitionReader struct {
	metadata *metadata
	spec     partitionSpec
	names    []string // of the spec's fields in Avro, which allows fewer characters
	known    map[string]*partition
}

func (m *metadata) specWith(id int) (partitionSpec, bool) {
	at := slices.IndexFunc(m.Specs, func(s partitionSpec) bool { return s.ID == id })
	if at < 0 {
		return partitionSpec{}, false
	}
	return m.Specs[at], true
}

func (m *metadata) newPartitionReader(specID int, avroSchema []byte) (*partitionReader, error) {
	spec, found := m.specWith(specID)
	r := &partitionReader{metadata: m, spec: spec, known: map[string]*partition{}}
	for _, f := range avroFields(avroSchema, "data_file", "partition") {
		r.names = append(r.names, f.Name)
	}
	if !found || len(r.names) != len(spec.Fields) {
		return nil, corrupt("the manifest does not fit partition spec %d of the metadata", specID)
	}
	return r, nil
}

func (r *partitionReader) read(record map[string]any) (*partition, error) {
	if record == nil && len(r.spec.Fields) > 0 {
		return nil, corrupt("an entry lacks its partition")
	}
	p := &partition{specID: r.spec.ID, fields: r.spec.Fields}
	for i, f := range r.spec.Fields {
		value, fits := partitionValue(record[r.names[i]], r.metadata.resultType(f), r.metadata.fields[f.SourceID])
		if !fits {
			return nil, corrupt("a value of the partition field %q is not of its type", f.Name)
		}
		if f.Transform == identity {
			value = asDateAndTimestamp(value, r.metadata.resultType(f))
		}
		p.values = append(p.values, value)
	}
	p.setKey()
	if r.known[p.key] == nil {
		r.known[p.key] = p
	}
	return r.known[p.key], nil
}

// asDateAndTimestamp fills in both forms of a time, since snapshots from before and after a promotion share the entry.
func asDateAndTimestamp(v types.Value, t *types.Type) types.Value {
	switch t.Kind {
	case types.Date:
		v.Wide = midnight(v.Int)
	case types.Timestamp:
		v.Int = types.FloorDiv(v.Wide.Hi, types.SecondsPerDay)
	default:
	}
	return v
}

// partitionValue converts what Avro has decoded. Writers differ in whether they mark logical types.
func partitionValue(decoded any, t *types.Type, source *field) (_ types.Value, fits bool) {
	switch v := decoded.(type) {
	case nil:
		return types.Value{Null: true}, true
	case int32:
		if t.Kind == types.Timestamp { // from when the column was a date
			return types.Value{Wide: midnight(int64(v))}, !t.Instant
		}
		return partitionValue(int64(v), t, source)
	case time.Duration:
		return partitionValue(v.Microseconds(), t, source)
	case float32:
		return partitionValue(float64(v), t, source)
	case [16]byte:
		return partitionValue(v[:], t, source)
	}
	if t.Kind == types.Unknown {
		return types.Value{Text: fmt.Sprint(decoded)}, true // only ever compared
	}
	switch v := decoded.(type) {
	case bool:
		return types.Value{Int: types.Bool(v)}, t.Kind == types.Boolean
	case int64:
		if t.Kind == types.Timestamp {
			return types.Value{Wide: source.timestamp(v)}, true
		}
		return types.Value{Int: v}, t.Layout() == types.Ints
	case float64:
		return types.Value{Float: v}, t.IsFloat()
	case string:
		return types.Value{Text: v}, t.Layout() == types.Bytes
	case time.Time:
		if t.Kind == types.Date {
			return types.Value{Int: types.Day(v)}, true
		}
		return types.Value{Wide: types.FromTime(v)}, t.Kind == types.Timestamp
	case *big.Rat:
		unscaled := new(big.Int).Mul(v.Num(), types.BigPow10(t.Scale))
		wide, fits := types.FromBig(unscaled.Quo(unscaled, v.Denom()))
		return types.Value{Wide: wide}, fits && t.Kind == types.Decimal
	case []byte:
		if source != nil && source.typeName == uuidType && len(v) == uuidBytes {
			return types.Value{Text: string(types.AppendUUID(nil, v))}, true
		}
		return singleValue(string(v), t)
	default:
		return types.Value{}, false
	}
}

// Partitions returns the fields of all specs that files have, and a row for each partition. It is NULL in those of other specs.
func (t *loadedTable) Partitions() (columns []types.Field, rows [][]types.Value) {
	var partitions []*partition
	seen := map[string]bool{}
	current, _ := t.metadata.specWith(t.metadata.SpecID)
	fields := slices.Clone(current.Fields)
	for _, f := range t.Files {
		if !seen[f.partition.key] {
			seen[f.partition.key] = true
			partitions = append(partitions, f.partition)
			fields = append(fields, f.partition.fields...)
		}
	}
	var shown []partitionField
	for _, f := range fields {
		result := t.metadata.resultType(f)
		if result.Kind != types.Unknown && !slices.Contains(shown, f) {
			shown = append(shown, f)
			columns = append(columns, types.Field{Name: f.Name, Type: result})
		}
	}
	for _, p := range partitions {
		row := slices.Repeat([]types.Value{{Null: true}}, len(shown))
		for i, f := range p.fields {
			at := slices.Index(shown, f)
			if at >= 0 {
				row[at] = p.values[i]
			}
		}
		rows = append(rows, row)
	}
	return columns, rows
}
