package delta

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/table"
)

// fileStats are the statistics of a file. As JSON they repeat each column's name three times, which would be most of a large
// table's memory. So each value is kept as the number of its name and then its text. What the text means depends on the schema.
type fileStats string

// The sorts of statistics that columns have.
const (
	minValues = "minValues"
	maxValues = "maxValues"
	nullCount = "nullCount"
)

// statNames numbers the names of statistics. A name is a sort and then a physical path, each part after its length.
// The versions of a table share them. They are safe for concurrent use.
type statNames struct {
	mutex   sync.RWMutex
	numbers map[string]int
	bytes   int
}

// mostNameBytes is far above what real tables need. Past it, new statistics are left out.
const mostNameBytes = 16 << 20

func (n *statNames) footprint() int {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	return n.bytes
}

// absent is the number of a name that no file has.
const absent = -1

func (n *statNames) find(name []byte) int {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	if number, found := n.numbers[string(name)]; found {
		return number
	}
	return absent
}

func (n *statNames) add(name []byte) int {
	if number := n.find(name); number != absent {
		return number
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.numbers == nil {
		n.numbers = map[string]int{}
	}
	const bytesPerName = 48
	number, found := n.numbers[string(name)]
	switch {
	case found:
		return number
	case n.bytes > mostNameBytes:
		return absent
	}
	number = len(n.numbers)
	n.numbers[string(name)] = number
	n.bytes += bytesPerName + len(name)
	return number
}

// statsParser turns statistics from JSON into fileStats.
type statsParser struct {
	decoder       jsontext.Decoder
	source        bytes.Buffer
	names         *statNames
	name, encoded []byte
	text          []byte
	rows          int64
}

var statsParsers = sync.Pool{New: func() any { return new(statsParser) }}

// compact returns no statistics if they cannot be parsed: they only save work.
func (n *statNames) compact(stats string) (rows int64, _ fileStats) {
	if stats == "" {
		return table.UnknownRows, ""
	}
	p := statsParsers.Get().(*statsParser)
	defer statsParsers.Put(p)
	p.source.Reset()
	p.source.WriteString(stats)
	p.decoder.Reset(&p.source, lenient)
	p.names, p.name, p.encoded, p.rows = n, p.name[:0], p.encoded[:0], table.UnknownRows
	if p.readValue() != nil {
		return table.UnknownRows, ""
	}
	return p.rows, fileStats(p.encoded)
}

var rowsName = appendText(nil, "numRecords")

func (p *statsParser) readValue() error {
	if p.decoder.PeekKind() == '{' {
		return p.readObject()
	}
	kind := p.decoder.PeekKind()
	if err := p.readText(); err != nil || kind != '"' && kind != '0' {
		return err
	}
	if bytes.Equal(p.name, rowsName) {
		if rows, err := strconv.ParseInt(string(p.text), 10, 64); err == nil && rows >= 0 {
			p.rows = rows
		}
	} else if number := p.names.add(p.name); number != absent {
		p.encoded = binary.AppendUvarint(p.encoded, uint64(number))
		p.encoded = appendText(p.encoded, p.text)
	}
	return nil
}

func (p *statsParser) readObject() error {
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	above := len(p.name)
	for p.decoder.PeekKind() != '}' {
		if err := p.readText(); err != nil {
			return err
		}
		p.name = appendText(p.name[:above], p.text)
		if err := p.readValue(); err != nil {
			return err
		}
	}
	_, err := p.decoder.ReadToken()
	return err
}

// readText leaves the next value in text, without its quotes and escapes.
func (p *statsParser) readText() error {
	value, err := p.decoder.ReadValue()
	if err != nil {
		return err
	}
	if value[0] != '"' {
		p.text = append(p.text[:0], value...)
		return nil
	}
	p.text, _ = jsontext.AppendUnquote(p.text[:0], value) // it replaces what is not UTF-8
	return nil
}

// of returns the texts of some statistics, given the numbers of their names.
func (s fileStats) of(numbers [3]int) (texts [3]string, found [3]bool) {
	for rest := string(s); rest != ""; {
		var number int
		var text string
		number, rest = cutNumber(rest)
		text, rest = cutText(rest)
		for i, wanted := range numbers {
			if number == wanted {
				texts[i], found[i] = text, true
			}
		}
	}
	return texts, found
}
