package sysmem

// Zeros is make for a table whose places are read before they are written. A fresh page that is read first
// faults twice, and the second fault interrupts all other cores.
func Zeros[T any](n int) []T {
	table := make([]T, n)
	clear(table)
	return table
}
