//go:build !amd64 || purego

package unzstd

// HasAssembly says whether this package is faster than a library.
var HasAssembly = false

func runRounds(l *lanes, src []byte, code *huffmanCode, done int) int {
	return runRoundsPortable(l, src, code, done)
}

func executeCommon(*sequences, *output, *literals) sequence { return sequence{} }
