// Package sysmem tells how much memory this process may use.
package sysmem

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

// Available returns the bytes that the system has to spare, within the limits of the process's control groups.
func Available() int64 {
	available := int64(math.MaxInt64)
	if _, rest, found := strings.Cut(read("/proc/meminfo"), "MemAvailable:"); found {
		available = firstNumber(rest, available>>10) << 10
	}
	for line := range strings.Lines(read("/proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		file := "memory.max"
		if fields[1] == "memory" {
			file = "memory.limit_in_bytes" // version 1 of control groups
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			available = min(available, firstNumber(read(path.Join("/sys/fs/cgroup", fields[1], group, file)), available))
			if group == "/" {
				break
			}
		}
	}
	return available
}

// read takes a file that this system lacks for an empty one, which sets no limit.
func read(file string) string {
	data, _ := os.ReadFile(file)
	return string(data)
}

func firstNumber(text string, otherwise int64) int64 {
	for field := range strings.FieldsSeq(text) {
		if n, err := strconv.ParseInt(field, 10, 64); err == nil {
			return n
		}
		break
	}
	return otherwise
}
