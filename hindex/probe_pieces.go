package hindex

import (
	"context"
	"iter"
)

// AddTexts is AddValues for the filters of a PieceBuilder. It keeps the row groups that have all the keys of any one text.
func (p *Probe) AddTexts(ctx context.Context, texts [][]Key, budget int64, workers int) (finished bool, err error) {
	hashed := make([][]hashedKey, len(texts))
	for i, keys := range texts {
		for _, key := range keys {
			hashed[i] = append(hashed[i], key.locatePiece(new([pieceHashes]uint64)))
		}
	}
	return p.run(ctx, len(texts), budget, func() error {
		return p.probeSegments(ctx, workers, func(s *segmentProbe) error { return s.probeTexts(ctx, hashed) })
	})
}

func (s *segmentProbe) probeTexts(ctx context.Context, texts [][]hashedKey) error {
	if err := s.prefetch(s.pieceTests(texts)); err != nil {
		return err
	}
	for _, pieces := range texts {
		if err := ctx.Err(); err != nil {
			return err
		}
		for class := range s.classes {
			if err := s.probePieces(class, pieces); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *segmentProbe) pieceTests(texts [][]hashedKey) iter.Seq2[int, keyTest] {
	return func(yield func(int, keyTest) bool) {
		for _, pieces := range texts {
			for class, test := range s.stripeTests(pieces) {
				if !yield(class, test) {
					return
				}
			}
		}
	}
}

func (s *segmentProbe) probePieces(class int, pieces []hashedKey) error {
	if s.unsettled[class] == 0 {
		return nil
	}
	m := &s.classes[class].matrix
	s.passAll(m, s.settled[class])
	for i := range pieces {
		if err := s.narrow(keyTest{matrix: m, key: &pieces[i]}); err != nil {
			return err
		}
	}
	passing := int64(0)
	for column := range s.eachPassed {
		passing++
		member := s.classes[class].members[column]
		if s.probe.wants(member.file) {
			s.keepFilter(member)
		}
		s.settle(member)
	}
	return s.probe.charge(passing * costOfPassing)
}
