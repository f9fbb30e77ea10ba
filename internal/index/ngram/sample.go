package ngram

import (
	"encoding/binary"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

const pieceLength = 8

// sampler holds a buffer for the hashes of a text's pieces.
type sampler struct{ hashes []uint64 }

// hashPiece is part of the index format.
func hashPiece(piece uint64) uint64 {
	x := (piece ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

// appendSample appends the least hash of each window of a folded text, without those that neighbours repeat.
func (s *sampler) appendSample(dst []hindex.Key, text []byte, minLength int) []hindex.Key {
	if len(text) < minLength {
		return dst
	}
	s.hashes = vector.Resize(s.hashes, len(text)-pieceLength+1)
	least := s.hashes
	for i := range least {
		least[i] = hashPiece(binary.LittleEndian.Uint64(text[i:]))
	}
	// Each pass up to doubles the number of neighbours of which an entry is the least.
	for covered, width := 1, minLength-pieceLength+1; covered < width; {
		step := min(covered, width-covered)
		later := least[step:]
		least = least[:len(later)]
		for i, hash := range later {
			least[i] = min(least[i], hash)
		}
		covered += step
	}
	n := len(dst)
	dst = vector.Resize(dst, n+len(least))
	previous := ^least[0]
	for _, hash := range least {
		dst[n] = hindex.Key(hash)
		n += int(types.Bool(hash != previous))
		previous = hash
	}
	return dst[:n]
}
