//go:build !purego

package unzstd

import "golang.org/x/sys/cpu"

// HasAssembly says whether this package is faster than a library.
var HasAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func runRounds(l *lanes, src []byte, code *huffmanCode, done int) int {
	if !HasAssembly {
		return runRoundsPortable(l, src, code, done)
	}
	return runRoundsAVX2(l, &src[0], code, done)
}

// executeCommon stops before the last sequence, and before any that is unusual, damaged or near the end of a buffer.
// It returns that sequence if it has decoded it.
func executeCommon(s *sequences, out *output, l *literals) (next sequence) {
	end := min(len(out.data)-copySize, out.wanted)
	if HasAssembly && out.size < end {
		out.size = executeAVX2(s, &out.data[0], out.size, end, &l.buffer[0], l.decoded, &next)
	}
	return next
}

//go:noescape
func runRoundsAVX2(l *lanes, src *byte, code *huffmanCode, done int) int

//go:noescape
func executeAVX2(s *sequences, out *byte, size, end int, literals *byte, decoded int, next *sequence) int
