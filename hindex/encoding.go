package hindex

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// Each file starts with one of these and the format version.
const (
	registryMagic = "MSQL-REG"
	manifestMagic = "MSQL-MAN"
	segmentMagic  = "MSQL-SEG"
	headerSize    = len(registryMagic) + 4
	checksumSize  = 4
)

func checksum(seed uint32, data []byte) uint32 {
	return crc32.Update(seed, crc32.MakeTable(crc32.Castagnoli), data)
}

// encoder appends varints and length-prefixed texts.
type encoder struct{ data []byte }

func newEncoder(magic string) *encoder {
	return &encoder{binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)}
}

func (e *encoder) numbers(values ...int64) {
	for _, value := range values {
		e.data = binary.AppendUvarint(e.data, uint64(value))
	}
}

func (e *encoder) count(n int) { e.numbers(int64(n)) }

func (e *encoder) flag(b bool) { e.numbers(types.Bool(b)) }

func (e *encoder) text(text string) {
	e.count(len(text))
	e.data = append(e.data, text...)
}

func (e *encoder) texts(texts []string) {
	e.count(len(texts))
	for _, text := range texts {
		e.text(text)
	}
}

// sealed returns the bytes with their checksum.
func (e *encoder) sealed() []byte {
	return binary.LittleEndian.AppendUint32(e.data, checksum(0, e.data))
}

// decoder reads what encoder wrote. Its texts share the memory of rest. After a failure it gives zeros.
type decoder struct {
	rest    string
	broken  bool
	version int
}

// unseal checks a whole file. Every format version keeps this frame, so a newer one can be told from damage.
func unseal(path string, data []byte, magic string) (*decoder, error) {
	end := len(data) - checksumSize
	if end < headerSize || checksum(0, data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, damaged(path, "its checksum is wrong")
	}
	version, err := checkHeader(path, data, magic)
	return &decoder{rest: string(data[headerSize:end]), version: version}, err
}

func checkHeader(path string, data []byte, magic string) (version int, err error) {
	if len(data) < headerSize || string(data[:len(magic)]) != magic {
		return 0, damaged(path, "it is not the kind of file that its name says")
	}
	version = int(binary.LittleEndian.Uint32(data[len(magic):]))
	if version < 1 || version > formatVersion {
		return 0, fault.InFile(fault.New(fault.ErrUnsupported,
			"index format version %d is newer than this minisql, which reads version %d", version, formatVersion), path)
	}
	return version, nil
}

func (d *decoder) number() int64 {
	var value uint64
	for i := 0; i < min(len(d.rest), binary.MaxVarintLen64); i++ {
		value |= uint64(d.rest[i]&0x7f) << (7 * i)
		if d.rest[i] < 0x80 {
			d.rest = d.rest[i+1:]
			return int64(value)
		}
	}
	d.require(false)
	return 0
}

func (d *decoder) require(ok bool) {
	if !ok {
		d.rest, d.broken = "", true
	}
}

// below reads a number from 0 to limit-1.
func (d *decoder) below(limit int) int {
	n := d.number()
	d.require(n >= 0 && n < int64(limit))
	if d.broken {
		return 0
	}
	return int(n)
}

// count reads the number of the things that follow, each of which takes at least a byte.
func (d *decoder) count() int {
	n := d.below(len(d.rest))
	d.require(n <= len(d.rest))
	return min(n, len(d.rest))
}

func (d *decoder) flag() bool { return d.number() != 0 }

func (d *decoder) text() string {
	n := d.count()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) texts() []string {
	texts := make([]string, d.count())
	for i := range texts {
		texts[i] = d.text()
	}
	return texts
}

func (d *decoder) finish(path string) error {
	if d.broken || d.rest != "" {
		return damaged(path, "it cannot be parsed")
	}
	return nil
}
