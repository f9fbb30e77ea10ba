// Package lazy puts work off until it is needed, because a one-liner pays for every package's set-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a constant pattern at its first use.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
