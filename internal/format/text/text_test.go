package text

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

type bytesFile []byte

func (f bytesFile) ReadAt(p []byte, offset int64) error {
	_, err := bytes.NewReader(f).ReadAt(p, offset)
	return err
}

func describe(f *Format, data []byte, blockBytes int, isGrowing bool) (*format.Tail, error) {
	limits := tuning.Default()
	limits.TextBlockBytes = blockBytes
	file := format.TextFile{File: bytesFile(data), Size: int64(len(data)), IsGrowing: func() bool { return isGrowing }}
	return f.Describe(tuning.With(context.Background(), limits), file)
}

// readAll returns each row's line and values. Like a lookup, it has nothing of the pass but the layout.
func readAll(f *Format, data []byte, blockBytes int, isGrowing bool) (rows []string, err error) {
	described, err := describe(f, data, blockBytes, isGrowing)
	if err != nil {
		return nil, err
	}
	schema, err := f.ParseSchema(described.EncodedSchema)
	if err != nil {
		return nil, err
	}
	tail := f.TailOf(schema, described.Stripes, described.Stride)
	for number, block := range tail.Stripes {
		stripe, _ := tail.OpenStripe(bytesFile(data), number, nil)
		texts := make([][]string, block.Rows)
		for _, column := range append([]*format.Column{schema.Line}, schema.Root.Children...) {
			reader, _ := stripe.Reader(column, nil)
			var v vector.Vector
			if err := reader.Read(&v, 0, int(block.Rows), nil); err != nil {
				return nil, fault.New(fault.ErrInternal, "a file that was described cannot be read: %v", err)
			}
			for row := range texts {
				texts[row] = append(texts[row], textOf(&v, row))
			}
		}
		for _, row := range texts {
			rows = append(rows, strings.Join(row, "|"))
		}
	}
	return rows, nil
}

func textOf(v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return "NULL"
	}
	return string(v.AppendText(nil, row))
}

const wholeFile = 1 << 16

// sameInAnyBlocks returns the rows, and fails unless small blocks give the same ones or the same error.
func sameInAnyBlocks(t *testing.T, f *Format, data []byte, blockBytes uint8) ([]string, error) {
	rows, err := readAll(f, data, wholeFile, false)
	if errors.Is(err, fault.ErrInternal) {
		t.Fatal(err)
	}
	inBlocks, errInBlocks := readAll(f, data, 1+int(blockBytes), false)
	if (err == nil) != (errInBlocks == nil) || !slices.Equal(rows, inBlocks) {
		t.Fatalf("%q gives %q and %v, but in small blocks %q and %v", data, rows, err, inBlocks, errInBlocks)
	}
	return rows, err
}

// objectsByLibrary counts the rows as encoding/json finds them.
func objectsByLibrary(data []byte) (count int, isValid bool) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return count, errors.Is(err, io.EOF)
		}
		elements := []json.RawMessage{value}
		if value[0] == '[' {
			elements = nil
			_ = json.Unmarshal(value, &elements)
		}
		if slices.ContainsFunc(elements, func(element json.RawMessage) bool { return element[0] != '{' }) {
			return 0, false
		}
		count += len(elements)
	}
}

func FuzzJSON(f *testing.F) {
	for i, seed := range []string{
		`{"a":1,"b":[true,null,{"c":"x\"y\\"}]}` + "\n" + `{"A":-0.5e+3,"b":[]}`, `[{"a":{}} , {"a":{"\u0062":12345678901234567890}}][]{}`,
		`{"a":01}`, `{"a":1,}`, `[{"a":1},]`, `[{"a":1}{"a":1}]`, `[{"a":1}`, `{"a":"\u12g4"}`, `{"a":tru}`, `{"a":1.}`, "{\"a\":\"\t\"}", `7`,
		"{\n \"a\": [ 1 , \"}\" ]\r\n}\n\n{\"a\":1e999,\"a\":2}",
	} {
		f.Add([]byte(seed), uint8(i%5))
	}
	f.Fuzz(func(t *testing.T, data []byte, blockBytes uint8) {
		rows, err := sameInAnyBlocks(t, JSON, data, blockBytes)
		content, _ := openContent(bytesFile(data), int64(len(data)))
		if content == nil || content.isCompressed || content.isUTF16 || bytes.Contains(data, byteOrderMark) || errors.Is(err, fault.ErrLimit) {
			return
		}
		if count, isValid := objectsByLibrary(data); isValid != (err == nil) || isValid && count != len(rows) {
			t.Fatalf("%q has %d rows and is valid: %t; got %q and %v", data, count, isValid, rows, err)
		}
	})
}

func FuzzCSVAndLines(f *testing.F) {
	for i, seed := range []string{"a,b\n1,\"x\ny\"\n\n2,\n", "\ufeffsep=;\r\na;b\r\n1;2", "a\tb\r1\t2\r3\t4\r", "\n\n", "a,b\n1,2,3\n"} {
		f.Add([]byte(seed), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, blockBytes uint8) {
		_, _ = sameInAnyBlocks(t, CSV, data, blockBytes)
		_, _ = sameInAnyBlocks(t, Lines, data, blockBytes)
	})
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"a.JSON": ".json", "x/part.jsonl.gz": ".jsonl", "access.log.3.gz": ".log", "access.log-20250101": ".log", "app.log.2025-01-01.1.zst": ".log",
		"a.csv.bz2": ".csv", "000000_0": "", "a.log.xz": ".xz", "a.json.parquet": ".parquet", "x.log/000000_0": "",
	} {
		if got := extensionOf(name); got != want {
			t.Errorf("%s has the extension %q, want %q", name, got, want)
		}
	}
}

func TestLastLineCountsUnlessTheFileGrows(t *testing.T) {
	for _, c := range []struct {
		format                 *Format
		data, growing, resting string
	}{
		{Lines, "a\r\n\nb", "1|a 2|", "1|a 2| 3|b"},
		{CSV, "k\nx\ny", "2|x", "2|x 3|y"},
		{CSV, "k\nx\n\"y\n", "2|x", "line 3: a quote"},
		{JSON, "{\"k\":1}\n{\"k\":2}", "1|1 2|2", "1|1 2|2"},
		{JSON, "{\"k\":1}\n{\"k\":2", "1|1", "line 2: the file is cut"},
		{JSON, "[{\"k\":1},\n", "1|1", "line 2: the file is cut"},
	} {
		for isGrowing, want := range map[bool]string{true: c.growing, false: c.resting} {
			rows, err := readAll(c.format, []byte(c.data), wholeFile, isGrowing)
			if strings.Join(rows, " ") != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
				t.Errorf("%q, growing: %t: got %q and %v, want %s", c.data, isGrowing, rows, err, want)
			}
		}
	}
}

func objectWith(keys int, value string) string {
	members := make([]string, keys)
	for i := range members {
		members[i] = fmt.Sprintf(`"k%d":%s`, i, value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestLimits(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	repeated := func(text string, mebibytes int) []byte {
		return bytes.Repeat(encoder.EncodeAll([]byte(strings.Repeat(text, 1<<20/len(text))), nil), mebibytes)
	}
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth))
	}
	if _, err := readAll(JSON, nested(mostDepth), wholeFile, false); err != nil {
		t.Errorf("at the limit of nesting: %v", err)
	}
	for _, c := range []struct {
		format *Format
		data   []byte
		want   string
	}{
		{JSON, nested(mostDepth + 1), "line 1: the row is over the limit of 100 levels"},
		{JSON, []byte(objectWith(mostColumns+1, "1")), "16384 columns"},
		{JSON, []byte(objectWith(mostFields/mostMembers+1, objectWith(mostMembers, "1"))), "100000 fields"},
		{Lines, repeated("x", 100), "line 1: the row is over the limit of 64 MiB"},
		{Lines, repeated("1234567\n", 2000), "unpacks to over the limit"},
	} {
		if _, err := describe(c.format, c.data, wholeFile, false); !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestEmptyObjectsCountAsAllTheirFields(t *testing.T) {
	row := &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "a", Type: types.Of(types.BigInt)}, {Name: "b", Type: types.Of(types.BigInt)}}}
	for want, budget := range map[error]elementBudget{format.ErrNoRoom: {room: &format.Room{Bytes: 40}}, fault.ErrLimit: {values: mostValues - 5}, nil: {}} {
		d := &decoder{elementBudget: budget, positions: map[*types.Type]map[string]int{}}
		if _, err := d.appendValue(vector.New(types.ListOf(row)), []byte("[{},{},{}]")); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
