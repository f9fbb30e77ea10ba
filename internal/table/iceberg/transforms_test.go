package iceberg

import (
	"math"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

func parsed(t *testing.T, typeName, text string) types.Value {
	t.Helper()
	if primitiveType(typeName).Layout() == types.Bytes {
		return types.Value{Text: text}
	}
	v, err := types.Parse(text, primitiveType(typeName))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// boundsIn returns the bounds of a column in a file of which only the partition is known.
func boundsIn(typeName, transform string, value types.Value) prune.Bounds {
	column := &field{id: 1, typeName: typeName, sqlType: primitiveType(typeName)}
	table := &loadedTable{metadata: &metadata{}, root: &field{children: []*field{column}}}
	p := &partition{fields: []partitionField{{Transform: transform, SourceID: 1}}, values: []types.Value{value}}
	return table.Bounds(&dataFile{entry: &entry{partition: p}}, 0, nil)
}

func mayHold(bounds prune.Bounds, typeName string, values ...types.Value) bool {
	p := &prune.Predicate{Op: prune.In, Type: primitiveType(typeName), Values: values}
	return p.MayMatch(func(int) prune.Bounds { return bounds })
}

func TestHashesOfTheSpecification(t *testing.T) {
	for _, c := range []struct {
		typeName, text string
		want           int32
	}{
		{"int", "34", 2017239379},
		{"long", "34", 2017239379},
		{"decimal(4,2)", "14.20", -500754589},
		{"decimal(38,2)", "14.20", -500754589},
		{"date", "2017-11-16", -653330422},
		{"timestamp", "2017-11-16 22:31:08", -2047944441},
		{"timestamptz", "2017-11-16 22:31:08", -2047944441},
		{"string", "iceberg", 1210000089},
		{"fixed[4]", "\x00\x01\x02\x03", -188683207},
		{"binary", "\x00\x01\x02\x03", -188683207},
	} {
		v := parsed(t, c.typeName, c.text)
		hash, isCertain := bucketHash(primitiveType(c.typeName), v)
		if int32(hash) != c.want || !isCertain {
			t.Errorf("%v: got %d, %v", c, int32(hash), isCertain)
		}
		for number := range int64(7) {
			got := mayHold(boundsIn(c.typeName, "bucket[7]", types.Value{Int: number}), c.typeName, v)
			if got != (number == int64(c.want&math.MaxInt32)%7) {
				t.Errorf("%v in bucket %d: %v", c, number, got)
			}
		}
	}
}

func TestShortestBigEndian(t *testing.T) {
	for n, want := range map[int64]string{0: "\x00", -1: "\xff", 127: "\x7f", 128: "\x00\x80", -128: "\x80", -129: "\xff\x7f", 256: "\x01\x00"} {
		got := shortestBigEndian(types.Wide(n))
		if string(got) != want {
			t.Errorf("%d is %x", n, got)
		}
	}
}

func TestDoubtfulValuesAreInEveryBucket(t *testing.T) {
	for _, c := range [][2]string{
		{"string", "a💰"}, {"string", "a\xff"}, {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7"}, {"date", "1582-10-04"},
		{"timestamp", "1970-01-01 00:00:00.5"}, {"timestamp", "2024-01-01 00:00:00.000000001"}, {"double", "1"},
	} {
		for number := range int64(2) {
			if !mayHold(boundsIn(c[0], "bucket[2]", types.Value{Int: number}), c[0], parsed(t, c[0], c[1])) {
				t.Errorf("%q is ruled out of bucket %d", c, number)
			}
		}
	}
}

func TestOddPartitionsSayNothing(t *testing.T) {
	for transform, value := range map[string]types.Value{
		"bucket[0]": {}, "bucket[x]": {}, "bucket": {}, "bucket[2]": {Int: 2}, "bucket[3]": {Int: -1}, "bucket[4]": {Null: true},
		"truncate[0]": {}, "truncate[-5]": {}, "truncate[5]": {Null: true}, "truncate[2000000000]": {}, "zorder[2]": {},
	} {
		bounds := boundsIn("long", transform, value)
		if bounds != (prune.Bounds{}) {
			t.Errorf("%s of %+v gives %+v", transform, value, bounds)
		}
	}
}

func TestALongListIsNotSiftedToItsEnd(t *testing.T) {
	bounds := boundsIn("long", "bucket[2]", types.Value{Int: 0})
	inTheOther := []types.Value{{Int: 34}}
	if mayHold(bounds, "long", slices.Repeat(inTheOther, 4096)...) || !mayHold(bounds, "long", slices.Repeat(inTheOther, 4097)...) {
		t.Error("the limit is not 4,096 values")
	}
}

func TestTruncatedRanges(t *testing.T) {
	for _, c := range []struct {
		typeName, transform, start string
		holds, lacks               []string
	}{
		{"int", "truncate[10]", "0", []string{"0", "9"}, []string{"-1", "10"}},
		{"long", "truncate[10]", "-10", []string{"-10", "-1"}, []string{"-11", "0"}},
		{"long", "truncate[10]", "2147483650", []string{"2147483659"}, []string{"2147483660"}},
		// The least values wrap round, in an int, in a long that was one, and in a long.
		{"int", "truncate[10]", "2147483646", []string{"-2147483648"}, nil},
		{"long", "truncate[10]", "2147483646", []string{"-2147483648"}, nil},
		{"long", "truncate[10]", "9223372036854775806", []string{"-9223372036854775808"}, nil},
		{"long", "truncate[10]", "9223372036854775800", []string{"9223372036854775807"}, nil},
		{"decimal(9,2)", "truncate[50]", "10.50", []string{"10.50", "10.65", "10.99"}, []string{"10.49", "11.00"}},
		{"decimal(9,2)", "truncate[50]", "-0.50", []string{"-0.50", "-0.01"}, []string{"-0.51", "0.00"}},
		{"string", "truncate[3]", "ice", []string{"ice", "iceberg", "ice\U0010ffff"}, []string{"ic", "icf"}},
		{"string", "truncate[2]", "é🐒", []string{"é🐒x"}, []string{"é", "é🐓"}},
		{"binary", "truncate[2]", "\x01\xff", []string{"\x01\xff", "\x01\xff\xff\xff"}, []string{"\x01\xfe", "\x02\x00"}},
		{"binary", "truncate[1]", "\xff", []string{"\xff\xff\xff"}, nil},
	} {
		bounds := boundsIn(c.typeName, c.transform, parsed(t, c.typeName, c.start))
		for _, text := range slices.Concat(c.holds, c.lacks) {
			got := mayHold(bounds, c.typeName, parsed(t, c.typeName, text))
			if got != slices.Contains(c.holds, text) {
				t.Errorf("%s %s from %q may hold %q: %v", c.typeName, c.transform, c.start, text, got)
			}
		}
	}
}
