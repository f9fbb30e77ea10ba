package parse

import (
	"math"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/minisql/minisql/internal/base/fault"
)

// namedWindow is a window, and whether its frame was written out.
type namedWindow struct {
	Window
	hasFrame bool
}

// defineWindows brings the windows of a WINDOW clause into scope one by one.
func (c *converter) defineWindows(specs []ast.WindowSpec) {
	if specs == nil {
		return
	}
	c.namedWindows = map[string]namedWindow{}
	for _, spec := range specs {
		name := c.windowHeadOf(spec).name
		key := strings.ToLower(name.Text)
		if _, isTaken := c.namedWindows[key]; isTaken {
			c.fail(name.Span, fault.ErrInvalid, "WINDOW has two windows named %q", fault.Shorten(name.Text))
		}
		wasInside := c.inNamedWindow
		c.inNamedWindow = true
		c.namedWindows[key] = c.windowOf(spec)
		c.inNamedWindow = wasInside
	}
}

func (c *converter) windowHeadOf(spec ast.WindowSpec) *windowHead {
	return c.atomOf(spec.Ref.O).meaning.(*windowHead)
}

// over makes call a window function.
func (c *converter) over(call *Expr, spec ast.WindowSpec) *Expr {
	// Calls share a named window's expressions, so a walk of such windows within each other would double at each level.
	if base := c.windowHeadOf(spec).base; c.inNamedWindow && base.Text != "" {
		c.unsupported(base.Span, "a named window within the expressions of another")
	}
	call.Over = new(c.windowOf(spec).Window)
	c.raise(call, call.Over.PartitionBy...)
	for _, order := range call.Over.OrderBy {
		c.raise(call, order.Expr)
	}
	return call
}

func (c *converter) windowOf(spec ast.WindowSpec) namedWindow {
	head := c.windowHeadOf(spec)
	w := namedWindow{Window: Window{Frame: Frame{Range: true, From: math.MinInt64}}}
	if head.base.Text != "" {
		w = c.baseWindow(head, spec)
	}
	if spec.PartitionBy != nil {
		w.PartitionBy = c.keysOf(spec.PartitionBy.Items, "PARTITION BY")
	}
	if spec.OrderBy != nil {
		w.OrderBy = c.orderOf(spec.OrderBy.Items)
	}
	if head.frame != nil {
		w.Frame, w.hasFrame = *head.frame, true
	}
	return w
}

// baseWindow returns the named window that another starts from, and checks that the other only adds to it.
func (c *converter) baseWindow(head *windowHead, spec ast.WindowSpec) namedWindow {
	base, known := c.namedWindows[strings.ToLower(head.base.Text)]
	span, name := head.base.Span, fault.Shorten(head.base.Text)
	switch {
	case !known:
		c.fail(span, fault.ErrNotFound, "unknown window %q", name)
	case spec.PartitionBy != nil:
		c.fail(span, fault.ErrInvalid, "a window that starts from %q cannot have its own PARTITION BY", name)
	case spec.OrderBy != nil && base.OrderBy != nil:
		c.fail(span, fault.ErrInvalid, "the window %q already has an ORDER BY", name)
	case base.hasFrame && !head.bare:
		c.fail(span, fault.ErrInvalid, "the window %q has a frame, so no other can start from it; write OVER without brackets", name)
	}
	return base
}
