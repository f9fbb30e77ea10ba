package iceberg

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/twmb/avro/ocf"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format/codecs"
)

// withoutLastBlock relies on the marker that ends an Avro file's header and each of its blocks.
func withoutLastBlock(file []byte) []byte {
	const markerBytes = 16
	body, marker := file[:len(file)-markerBytes], file[len(file)-markerBytes:]
	return file[:bytes.LastIndex(body, marker)+markerBytes]
}

func TestAManifestThatIsReallyShortIsRefused(t *testing.T) {
	for _, test := range []struct {
		count, total any
		words        string
	}{
		{2, nil, "has 1 file, but 2 are recorded"},
		{nil, "2", "lead to 1 file, but it has 2"},
		{nil, nil, "bytes, but"},
	} {
		m := newMadeTable(t, "/t")
		listed := m.commit(m.ids("a", 1), m.ids("b", 2))
		listed["added_files_count"], m.summary["total-data-files"] = test.count, test.total
		m.want("id", "1 2")
		m.files["/t/metadata/m1.avro"] = withoutLastBlock(m.files["/t/metadata/m1.avro"])
		m.wantFailure("id", fault.ErrCorrupt, test.words)
	}
}

func TestTheSnapshotsTotalVouchesForAManifestWithoutCounts(t *testing.T) {
	m := newMadeTable(t, "/t")
	listed := m.commit(m.ids("a", 1))
	listed["added_files_count"], listed["manifest_length"] = nil, 1<<20
	m.summary["total-data-files"] = "1"
	m.want("id", "1")
}

func TestANullablePartitionRecord(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.partitionSchema = `["null", ` + partitionRecord + `]`
	m.commit(m.ids("a", 1), with(m.ids("b", 2), "partition", object{"p": nil}))
	m.want("p", "1 NULL")

	m.commit(with(m.ids("c", 3), "partition", nil))
	m.wantFailure("p", fault.ErrCorrupt, "lacks its partition")

	m = newMadeTable(t, "/t")
	m.partitionSchema = `["null", {"type": "record", "name": "r102", "fields": []}]`
	m.metadata["partition-specs"] = []object{{"spec-id": 0, "fields": []object{}}}
	m.commit(with(m.ids("a", 1), "partition", nil), with(m.ids("b", 2), "partition", object{}))
	m.want("id", "1 2")
}

// compressedAs writes a block that was compressed beforehand, since Go has no writer of bzip2.
type compressedAs struct {
	codecs.AvroBzip2
	block string
}

func (c compressedAs) Compress([]byte) ([]byte, error) { return hex.DecodeString(c.block) }

func TestAvroInBzip2(t *testing.T) {
	const (
		schema = `{"type": "record", "name": "r", "fields": [{"name": "s", "type": "string"}]}`
		oslo   = "425a6839314159265359a5c37a3300000045800040000080048800200030cd00c1a6807177245385090a5c37a330"
		zeros  = "425a68393141592653590e09e2df015f8e4000c0000008200030804d4642a025a90a80973141592653" +
			"592fd8c25e00aa7be000c00040000008200030cc09aa69841492daaa0524bc5dc914e14240cf2c1f80" // 65 MiB
	)
	decode := func(block string) (text any, err error) {
		file := avroFile(schema, []object{{"s": ""}}, ocf.WithCodec(compressedAs{block: block}))
		err = eachRecord(file, func(_ map[string][]byte, record *object) error {
			text = (*record)["s"]
			return nil
		})
		return text, err
	}
	if text, err := decode(oslo); text != "Oslo" || err != nil {
		t.Errorf("got %v and %v", text, err)
	}
	_, err := decode(oslo[:len(oslo)-12])
	wantFailure(t, err, fault.ErrCorrupt, "unexpected EOF")
	_, err = decode(zeros)
	wantFailure(t, err, fault.ErrCorrupt, "over the limit")
}

func TestARemovedFileHasNoRows(t *testing.T) {
	for _, count := range []any{1, nil} {
		m := newMadeTable(t, "/t")
		removed := with(with(m.ids("b", 2), "status", statusDeleted), "sequence", 1)
		m.commit(m.ids("a", 1), removed)["added_files_count"] = count
		m.want("id", "1")
	}
}

func TestOnlyAnAddedFileInheritsItsSequenceNumber(t *testing.T) {
	const statusExisting = 0
	m := newMadeTable(t, "/t")
	m.commit(with(m.ids("a", 1), "status", statusExisting))
	m.wantFailure("id", fault.ErrCorrupt, "lacks its sequence number")
}
