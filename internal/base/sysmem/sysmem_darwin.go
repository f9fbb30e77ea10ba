package sysmem

import (
	"math"

	"golang.org/x/sys/unix"
)

// Available returns the machine's memory, since macOS compresses and swaps to free nearly all of it.
func Available() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	return int64(size)
}
