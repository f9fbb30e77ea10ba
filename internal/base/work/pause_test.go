package work

import (
	"testing"
	"time"
)

func TestPausesOutlastAnOutageAndEnd(t *testing.T) {
	for range 100 {
		var total time.Duration
		for attempt := 1; attempt < DefaultAttempts; attempt++ {
			total += PauseAfter(attempt)
		}
		if total < 1500*time.Millisecond || total > 3100*time.Millisecond || PauseAfter(1000) > longestPause {
			t.Fatalf("the pauses add up to %v", total)
		}
	}
}
