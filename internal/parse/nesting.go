package parse

import "github.com/minisql/minisql/internal/fault"

// frame is an open bracket or CASE. Frames bound the depth of the tree before TiDB's parser
// builds it, because that parser walks it recursively and a stack overflow cannot be recovered.
type frame struct {
	closer   string
	function *Expr // if the bracket holds its arguments
	betweens int   // that still await their AND

	operators, inner int // in the current term: its operators, and the height of its deepest bracket
	height           int
	ands, ors        chain
}

// chain counts the links of a run of ANDs or of ORs.
type chain struct {
	links     int
	lastGroup int // the piece after which the next group starts
}

// chainGroup is the number of terms that get a pair of brackets, to keep a long chain's tree low.
const chainGroup = 500

func (b *bridge) top() *frame { return &b.frames[len(b.frames)-1] }

func (b *bridge) tooDeep(span fault.Span) {
	b.fail(span, fault.ErrLimit, "expressions are nested past the limit of %d levels", maxDepth)
}

func (b *bridge) open(span fault.Span, f frame) {
	if b.frames = append(b.frames, f); len(b.frames) > maxDepth+1 {
		b.tooDeep(span)
	}
}

func (b *bridge) close(closer, text string) {
	t, closed := b.next(), *b.top()
	switch {
	case closed.closer != closer:
		b.unexpected(t.span())
	case closed.function != nil && closed.function.Kind == Cast && closed.function.Literal.Type == nil:
		b.fail(t.span(), fault.ErrSyntax, "expected AS and a type")
	default:
		b.frames = b.frames[:len(b.frames)-1]
		b.top().inner = max(b.top().inner, closed.height)
		b.emit(text, t.span(), true)
		b.measure(t.span())
	}
}

func (b *bridge) countOperator(span fault.Span) {
	b.top().operators++
	b.measure(span)
}

// measure overestimates, so it allows more than the limit. The converter counts exactly.
func (b *bridge) measure(span fault.Span) {
	top := b.top()
	if top.height = max(top.height, top.operators+top.inner); top.height > 10*maxDepth {
		b.tooDeep(span)
	}
}

// boundary translates a word or sign that ends an expression.
func (b *bridge) boundary(text string, span fault.Span) {
	top := b.top()
	top.operators, top.inner, top.betweens, top.ands, top.ors = 0, 0, 0, chain{}, chain{}
	b.emit(text, span, false)
}

func (b *bridge) connective(word string, span fault.Span) {
	top := b.top()
	if word == "AND" && top.betweens > 0 {
		top.betweens--
		b.emit(word, span, false)
		return
	}
	run, name := &top.ands, "and"
	if word == "OR" {
		run, name, top.ands = &top.ors, "or", chain{}
	}
	top.operators, top.inner = 0, 0
	b.emitOperator(word, operator{name: name, span: span})
	if run.links++; run.links%chainGroup == 0 {
		last := len(b.pieces) - 1
		if run.links > chainGroup {
			b.pieces[run.lastGroup].text += " ("
			b.pieces[last].text = ") " + word
		}
		run.lastGroup = last
	}
}
