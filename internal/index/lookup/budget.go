package lookup

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/storage"
)

// All the probes of one lookup share a budget: a part of what the scan would cost without them. So an
// index that rules out nothing makes a query less than 1.5 times as slow. Costs are in the unit of
// hindex.Probe.Work, nanoseconds on warm files, and those of a scan err on the low side.
const (
	costOfRow          = 10
	costOfStripe       = 30_000
	costOfRemoteStripe = 1_000_000
	costOfFreeKey      = 3_000 // a key that is there, in a table of ordinary size
	leastCostOfKey     = 500
	shareOfScan        = 0.4
)

// Sampler estimates the share of a node's rows that min/max statistics leave. It fails if a file cannot be read.
type Sampler func(node *plan.Scan) (share float64, isKnown bool)

// budget is what the probes of one lookup may cost.
type budget struct {
	ctx       context.Context
	env       *Env
	node      *plan.Scan
	endsEarly bool // whether a LIMIT stops the scan
	sample    Sampler
	// shareLeft is the part of the files that an earlier lookup left to scan.
	shareLeft float64

	spent int64
	// scanned is the share of rows that min/max statistics leave, once that has been sampled.
	scanned float64
	sampled bool
}

// scanCost is the time to scan files on all threads. A probe may have only one.
func (b *budget) scanCost(files *typedFiles) float64 {
	perStripe := int64(costOfStripe)
	if storage.TraitsOf(b.node.Table.Path).HighLatency {
		perStripe = costOfRemoteStripe
	}
	cost := float64(files.rows*costOfRow + int64(files.stripes)*perStripe)
	if b.sampled {
		opening := float64(int64(len(files.files)) * perStripe)
		cost = min(cost, opening+b.scanned*cost)
	}
	return b.shareLeft * cost / float64(b.env.Threads)
}

// freeWork is allowed however cheap the scan, so that short lists use the index.
func (b *budget) freeWork() int64 { return int64(tuning.From(b.ctx).FreeKeys) * costOfFreeKey }

// allowance is what the next probe of files may cost.
func (b *budget) allowance(files *typedFiles) int64 {
	return b.freeWork() + int64(shareOfScan*b.scanCost(files)) - b.spent
}

// exceedsAllowance reports whether probing would pass the budget even if no key were there.
func (b *budget) exceedsAllowance(files *typedFiles, count int) bool {
	return int64(count)*leastCostOfKey > b.allowance(files)
}

// probeWithin probes for keys, or gives up and returns nil.
//
// Whether a long list pays is not known beforehand: keys that are absent are cheap and spare everything,
// while common keys cost much and spare nothing. So the keys go in doubling rounds, and each round
// forecasts the rest. The probe ends when the budget is spent, when the rest would cost more than
// the scan that it spares, or, under a LIMIT, when matches are so common that the scan will soon stop.
func (b *budget) probeWithin(ix *hindex.Index, files *typedFiles, probeKeys index.ProbeKeys) (*hindex.Probe, error) {
	freeKeys := tuning.From(b.ctx).FreeKeys
	count := probeKeys.Len()
	if count > freeKeys {
		// So the first are a fair sample of all. The seed is fixed, as the counters should be.
		rand.New(rand.NewPCG(0, 0)).Shuffle(count, probeKeys.Swap)
	}
	probe := ix.Probe(files.files)
	defer func() {
		b.spent += probe.Work()
		stats.From(b.ctx).ProbeWork.Add(probe.Work())
	}()
	workers := b.env.WorkersFor(b.env.IndexDir)
	firstRound := max(freeKeys/2, 1)
	if b.endsEarly && !storage.TraitsOf(b.env.IndexDir).HighLatency {
		firstRound = 1
	}
	soFar := probeState{spared: 1}
	for done := 0; done < count; {
		round := min(count-done, max(done, firstRound), 16*freeKeys)
		finished, err := probeKeys.Probe(b.ctx, probe, done, done+round, b.allowance(files), workers)
		if !finished {
			return nil, err
		}
		done += round
		before := soFar
		soFar = probeState{work: probe.Work(), spared: 1 - float64(probe.RowsKept)/float64(max(files.rows, 1))}
		rest := forecast(before, soFar, float64(count-done)/float64(round))
		if b.endsEarly && rest.work > b.freeWork() && 2*probe.StripesKept() > files.stripes {
			return nil, nil
		}
		if done < freeKeys || done == count {
			continue
		}
		worthIt, err := b.isWorthFinishing(files, probe, rest)
		if !worthIt {
			return nil, err
		}
	}
	return probe, nil
}

// probeState is some work of a probe, and the share of rows that no key may be in once that is done.
type probeState struct {
	work   int64
	spared float64
}

// forecast expects each of the rounds left to cost as much, and to eat into what is spared as fast, as the last.
func forecast(before, after probeState, roundsLeft float64) probeState {
	decay := after.spared / max(before.spared, math.SmallestNonzeroFloat64)
	return probeState{
		work:   int64(roundsLeft * float64(after.work-before.work)),
		spared: after.spared * math.Pow(decay, roundsLeft),
	}
}

func (b *budget) isWorthFinishing(files *typedFiles, probe *hindex.Probe, rest probeState) (bool, error) {
	if !b.paysOff(files, probe, rest) {
		return false, nil
	}
	// Opening files is worth it only beside a long probe, and never on an object store.
	if b.sampled || rest.work <= b.freeWork() || storage.TraitsOf(b.node.Table.Path).HighLatency {
		return true, nil
	}
	b.scanned, b.sampled = b.sample(b.node)
	if !b.sampled && b.ctx.Err() != nil {
		return false, b.ctx.Err()
	}
	return b.paysOff(files, probe, rest), nil
}

func (b *budget) paysOff(files *typedFiles, probe *hindex.Probe, rest probeState) bool {
	return float64(rest.work) < rest.spared*b.scanCost(files) && probe.Work()+rest.work <= b.allowance(files)
}
