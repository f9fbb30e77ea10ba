package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// pairs are rows of a probing batch, each beside a built row.
type pairs struct{ probe, build []int32 }

func (p *pairs) add(probe, build int32) {
	p.probe = append(p.probe, probe)
	p.build = append(p.build, build)
}

func (p *pairs) clear() { *p = p.slice(0, 0) }

func (p pairs) slice(from, to int) pairs { return pairs{p.probe[from:to], p.build[from:to]} }

// prober holds the buffers with which one goroutine matches batches against a join's table.
type prober struct {
	*Sides
	keyLookup
	batch     *vector.Batch
	keys      joinKeys
	batchRows int

	candidates      pairs
	residualColumns []int
	evaluator       expr.Evaluator
	paired          vector.Batch // has only the columns that were last asked for
	picker          rowPicker

	searchers []searcher
	searched  []projection // the probing side of each search
	// isSearching says that the searchers find the candidates of this batch, not firsts.
	isSearching bool
	found       []int32
}

func newProber(s *Sides) *prober {
	p := &prober{Sides: s, residualColumns: expr.ColumnsOf(s.Residual)}
	p.paired.Columns = make([]*vector.Vector, s.probeColumnCount+len(s.built.Columns))
	p.searched = make([]projection, len(s.searches))
	for i := range s.searches {
		p.searchers = append(p.searchers, s.newSearcher(&s.searches[i]))
	}
	return p
}

func (p *prober) lookUp(ctx context.Context, b *vector.Batch) {
	p.batch, p.batchRows = b, tuning.From(ctx).BatchRows
	p.keys = joinKeys{picked(b.Columns, p.ProbeKeys), p.NullsMatch}
	p.isSearching = p.startSearches(ctx)
	if !p.isSearching {
		p.find(p.table, p.keys, b.Len)
	}
}

// matchSink takes some matching pairs, possibly none. The probing rows before done will have no more.
type matchSink func(matches pairs, done int32) error

// eachMatch gives out all matching pairs, ordered by probing row and then by built row.
func (p *prober) eachMatch(ctx context.Context, out matchSink) error {
	p.candidates.clear()
	if p.isSearching {
		return p.eachFoundMatch(ctx, out)
	}
	for row, built := range p.firsts {
		for ; built != noRow; built = p.table.after(built) {
			p.candidates.add(int32(row), built)
			if len(p.candidates.probe) < p.batchRows {
				continue
			}
			if err := p.confirmCandidates(ctx, int32(row), out); err != nil {
				return err
			}
		}
	}
	return p.confirmCandidates(ctx, int32(p.batch.Len), out)
}

// confirmCandidates gives out the candidates that match, in parts whose columns fit a batch, and clears them.
func (p *prober) confirmCandidates(ctx context.Context, done int32, out matchSink) error {
	defer p.candidates.clear()
	bytes := tuning.From(ctx).BatchBytes
	for rest := p.candidates; ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := len(p.built.LeadingWithin(rest.build, bytes))
		if p.table.repeats {
			n = len(p.batch.LeadingWithin(rest.probe[:n], bytes))
		}
		matches, err := p.confirmed(rest.slice(0, n))
		if err != nil {
			return err
		}
		rest = rest.slice(n, len(rest.probe))
		if len(rest.probe) == 0 {
			return out(matches, done)
		}
		if err := out(matches, rest.probe[0]); err != nil {
			return err
		}
	}
}

// confirmed returns, in the same buffers, the pairs whose keys are equal and that pass the residual.
func (p *prober) confirmed(candidates pairs) (pairs, error) {
	if !p.keys.areWords() {
		equal := candidates.slice(0, 0)
		for i, row := range candidates.probe {
			if p.keys.equal(row, p.builtKeys, candidates.build[i]) {
				equal.add(row, candidates.build[i])
			}
		}
		candidates = equal
	}
	if p.Residual == nil || len(candidates.probe) == 0 {
		return candidates, nil
	}
	p.evaluator.Reset()
	passed, err := p.evaluator.Select(p.Residual, p.pair(candidates, p.residualColumns), nil)
	matches := candidates.slice(0, 0)
	for _, i := range passed {
		matches.add(candidates.probe[i], candidates.build[i])
	}
	return matches, err
}

// pair returns a batch of pairs, in which only the given columns are filled. A built row may be noRow.
func (p *prober) pair(rows pairs, columns []int) *vector.Batch {
	p.paired.Len = len(rows.probe)
	p.picker.choose(rows.build)
	for _, column := range columns {
		if p.paired.Columns[column] == nil {
			p.paired.Columns[column] = new(vector.Vector)
		}
		v := p.paired.Columns[column]
		if column < p.probeColumnCount {
			v.Take(p.batch.Columns[column], rows.probe)
		} else {
			p.picker.take(v, p.built.Columns[column-p.probeColumnCount])
		}
	}
	return &p.paired
}
