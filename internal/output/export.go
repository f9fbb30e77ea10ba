package output

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
)

const (
	// pieceBytes bounds the values of a piece, so that they and their text stay in a core's cache.
	pieceBytes = 256 << 10
	// mostPieces keep more cores busy than one writer can keep up with.
	mostPieces = 24
	// mostPieceColumns bounds the columns of all pieces together, each of which takes about 500 bytes.
	mostPieceColumns = 16 << 10
	// leastColumnBytes keeps a piece of a very wide result from being a single row, which is slow to format.
	leastColumnBytes = 128
	// fewBytes of values take less time to format than to hand to another goroutine.
	fewBytes = 8 << 10
)

// exporter cuts a result into pieces, each of which a goroutine formats. Another writes them in order, as soon as they are ready.
type exporter struct {
	ctx     context.Context
	console *Console
	to      *sink
	columns []column

	pieceBytes, pieceRows int
	wantsHeader           bool
	unmade                int         // pieces that may still be made
	queued, spare         chan *piece // to the writer, and back
	unwritten             sync.WaitGroup

	failure atomic.Pointer[error] // of the writer
}

// piece is some rows on their way to the writer.
type piece struct {
	encoder *lineEncoder
	rows    vector.Batch // a copy, since the engine only lends its batches
	text    []byte
	ready   chan error
}

// export streams the batches that each gives as lines. A result that fails before its first row writes nothing.
func (c *Console) export(ctx context.Context, to *sink, columns []column, each func(func(*vector.Batch) error) error) error {
	pieces := min(4*runtime.GOMAXPROCS(0), mostPieces, 1+mostPieceColumns/(1+len(columns)))
	e := &exporter{
		ctx: ctx, console: c, to: to, columns: columns, wantsHeader: !c.NoHeader && to.format != JSONL,
		pieceBytes: max(pieceBytes, leastColumnBytes*len(columns)),
		unmade:     pieces, queued: make(chan *piece, pieces), spare: make(chan *piece, pieces),
	}
	if to.terminal {
		e.pieceBytes = flushSize // An interrupt waits for one write.
	}
	first := e.take()
	e.pieceRows = max(1, e.pieceBytes/first.encoder.around.size())
	e.spare <- first

	c.clearProgress()
	var writing sync.WaitGroup
	writing.Go(e.writeQueued)
	err := e.addAll(each)
	writing.Wait()
	// The statement's error comes first: a closed pipe must not turn it into a success.
	return cmp.Or(err, e.failed())
}

func (e *exporter) addAll(each func(func(*vector.Batch) error) error) error {
	defer close(e.queued)
	err := each(e.add)
	if err == nil && e.wantsHeader {
		e.enqueue().ready <- nil
	}
	return err
}

func (e *exporter) add(lent *vector.Batch) error {
	b := &vector.Batch{Len: lent.Len, Columns: lent.Columns[:len(e.columns)]}
	for from := 0; from < b.Len && e.failed() == nil; {
		to := b.EndWithin(from, min(b.Len, from+e.pieceRows), e.pieceBytes)
		p := e.enqueue()
		switch size := b.Footprint(from, to); {
		case size > e.pieceBytes: // One row can have any size, so there is only one such at a time.
			p.format(b, from, to)
			e.unwritten.Wait()
		case size <= fewBytes || runtime.GOMAXPROCS(0) == 1 || cap(e.queued) == 1:
			p.format(b, from, to)
		default:
			p.copyAndFormat(b, from, to)
		}
		from = to
	}
	return e.failed()
}

func (e *exporter) failed() error {
	if failure := e.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// enqueue returns the next piece, for which the writer waits until it is ready.
func (e *exporter) enqueue() *piece {
	p := e.take()
	if e.wantsHeader {
		p.text, e.wantsHeader = p.encoder.appendHeader(p.text), false
	}
	e.unwritten.Add(1)
	e.queued <- p
	return p
}

func (e *exporter) take() *piece {
	if len(e.spare) > 0 || e.unmade == 0 {
		return <-e.spare
	}
	e.unmade--
	return &piece{encoder: newLineEncoder(e.to, e.columns), ready: make(chan error, 1)}
}

func (p *piece) format(b *vector.Batch, from, to int) {
	var err error
	defer func() { p.ready <- err }()
	defer fault.Recover(&err)
	p.text = p.encoder.appendLines(p.text, b, from, to)
}

// copyAndFormat returns once it has the copy.
func (p *piece) copyAndFormat(b *vector.Batch, from, to int) {
	for _, column := range b.Columns[len(p.rows.Columns):] {
		p.rows.Columns = append(p.rows.Columns, vector.New(column.Type))
	}
	p.rows.AppendRange(b, from, to)
	go p.format(&p.rows, 0, p.rows.Len)
}

// writeQueued drops the pieces after a failure.
func (e *exporter) writeQueued() {
	for p := range e.queued {
		earlier := e.failed()
		formatting := <-p.ready // awaited after a failure too, as the piece is used again
		// A slow terminal can take long over the rows that the engine has ready.
		err := cmp.Or(earlier, formatting, e.ctx.Err())
		if err == nil {
			err = e.write(p)
		}
		if err != nil {
			e.failure.Store(&err)
		}
		p.rows.Clear()
		p.text = p.text[:0]
		if cap(p.text) > 4*pieceBytes {
			p.text, p.encoder = nil, newLineEncoder(e.to, e.columns)
		}
		e.spare <- p
		e.unwritten.Done()
	}
}

func (e *exporter) write(p *piece) error {
	if p.encoder.hasDefused() {
		e.console.noteFormula()
	}
	return flush(e.to.writer, p.text)
}
