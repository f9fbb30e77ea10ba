package storage

import (
	"context"
	"io"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
)

// lacksFullStop is the tests' format, in which a finished file ends in one.
func lacksFullStop(file io.ReaderAt, size int64) bool {
	last := make([]byte, 1)
	_, err := file.ReadAt(last, size-1)
	return err == nil && last[0] != '.'
}

func (p place) extend(name, text string) {
	file, err := os.OpenFile(p.path(name), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.WriteString(text)
		_ = file.Close()
	}
	if err != nil {
		p.Error(err)
	}
}

func withGrowthPause(ctx context.Context, pause time.Duration) context.Context {
	thresholds := tuning.Default()
	thresholds.GrowthPause = pause
	return tuning.With(ctx, thresholds)
}

func wantSizes(ctx context.Context, v *View, p place, want map[string]int64) {
	p.Helper()
	defer v.Close()
	v.LeaveOutGrowing(lacksFullStop)
	_, err := v.Settle(ctx)
	must(p.T, err)
	entries, err := v.List(ctx, p.dir, Entry{}, ListOptions{})
	must(p.T, err)
	got := map[string]int64{}
	for _, entry := range entries {
		got[entry.Name] = entry.Size
	}
	if !maps.Equal(got, want) {
		p.Errorf("the sizes are %v, want %v", got, want)
	}
}

func TestFilesThatKeepGrowingHaveNoRowsYet(t *testing.T) {
	ctx := withGrowthPause(t.Context(), time.Millisecond)
	v, p := busyView(ctx, t, func(p place, _ int) {
		p.extend("a", "more")
		p.extend("b", "more")
	})
	p.extend("a", "more")
	p.extend("b", "more")
	wantSizes(ctx, v, p, map[string]int64{"a": 0, "b": 0})
}

func TestHalfWrittenFileIsWatched(t *testing.T) {
	const cutSize = int64(len("half"))
	for name, c := range map[string]struct {
		later func(p place)
		pause time.Duration
		size  int64
	}{
		"it grows":     {func(p place) { p.extend("new", "more") }, time.Minute, 0},
		"it is ended":  {func(p place) { p.extend("new", ".") }, time.Minute, 0},
		"it goes":      {func(p place) { _ = os.Remove(p.path("new")) }, time.Minute, 0},
		"it stays cut": {func(place) {}, time.Millisecond, cutSize},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := withGrowthPause(t.Context(), c.pause)
			p := place{t, New(Settings{}), t.TempDir()}
			must(t, os.WriteFile(p.path("old"), []byte("rows."), 0o666))
			must(t, os.WriteFile(p.path("new"), []byte("half"), 0o666))
			v := NewView(ctx, p.Store, p.dir, func(string) bool { return false }, 1)
			v.LeaveOutGrowing(lacksFullStop)
			_, err := v.List(ctx, p.dir, Entry{}, ListOptions{})
			must(t, err)
			v.markNewestHot()
			must(t, v.passUntilSettled(ctx))

			written := make(chan struct{})
			time.AfterFunc(5*growthPoll, func() {
				c.later(p)
				close(written)
			})
			must(t, v.emptyGrowingFiles(ctx))
			<-written
			v.grown = false
			wantSizes(ctx, v, p, map[string]int64{"old": int64(len("rows.")), "new": c.size})
		})
	}
}
