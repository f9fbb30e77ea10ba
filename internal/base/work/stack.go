package work

import "runtime"

// GrowStack gives a new goroutine the stack that planning needs, while it has few frames to move.
// When the runtime grows it step by step, the lookup of an absent key takes 6% more CPU time.
//
//go:noinline
func GrowStack() {
	var frame [20 << 10]byte
	runtime.KeepAlive(&frame)
}
