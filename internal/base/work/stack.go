package work

import "runtime"

// GrowStack gives a new goroutine the stack that planning needs, while it has few frames to move.
// Growing it step by step takes a twentieth of a lookup's time.
//
//go:noinline
func GrowStack() {
	var frame [20 << 10]byte
	runtime.KeepAlive(&frame)
}
