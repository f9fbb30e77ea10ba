package output

import (
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"

	"github.com/minisql/minisql/engine"
)

// Progress draws the bar of an index build or a search, if standard error is a terminal.
// A bar is only decoration, so a failure to draw it is ignored.
func (c *Console) Progress(p engine.Progress) {
	if !c.StderrIsTerminal || p.Total <= 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil || c.barIndex != p.Index || c.bar.GetMax64() != p.Total {
		description := "searching"
		if p.Index != "" {
			// A line that wraps cannot be redrawn, so the name is kept short.
			description = "indexing " + runewidth.Truncate(Visible(p.Index), 20, "…")
		}
		c.bar, c.barIndex = progressbar.NewOptions64(p.Total,
			progressbar.OptionSetWriter(c.Stderr),
			progressbar.OptionSetDescription(description),
			progressbar.OptionSetWidth(20),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionUseANSICodes(true),
		), p.Index
	}
	_ = c.bar.Set64(min(p.Done, p.Total))
}

// clearProgress takes the bar off the screen, so that other text starts on a clean line.
func (c *Console) clearProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
