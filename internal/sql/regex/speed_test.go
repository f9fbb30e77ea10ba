package regex

import (
	"regexp"
	"testing"
)

// BenchmarkFirstMatch sets everyday patterns beside Go's regexp.
func BenchmarkFirstMatch(b *testing.B) {
	text := []byte("2025-03-01 12:00:07 INFO GET /api/v2/orders/81723?page=3 user=ann.lee@example.com ip=10.2.33.107 took 41 ms trace=8cd871cd6b8f")
	for _, pattern := range []string{`ip=([0-9.]+)`, `^(\d+)-(\d+)-(\d+)`, `[\w.]+@(\w+)\.com`, `(?i)\btook (\d+)`, `(.*) took`, `(\w+)$`, `ERROR|WARN|FATAL`} {
		b.Run(pattern+"/ours", func(b *testing.B) {
			re, err := Compile(pattern)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				for range re.All(text) {
					break
				}
			}
		})
		b.Run(pattern+"/go", func(b *testing.B) {
			re := regexp.MustCompile(pattern)
			for b.Loop() {
				re.FindSubmatchIndex(text)
			}
		})
	}
}
