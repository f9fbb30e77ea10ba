package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// pushSemiJoins moves a join that only picks rows below the inner joins, to the table that it picks from, if that is the larger.
func pushSemiJoins(n Node) Node {
	rewriteInputs(n, pushSemiJoins)
	semi, isJoin := n.(*Join)
	if !isJoin || semi.Kind != MarkJoin || !semi.dropsUnmatchedLeft() {
		return n
	}
	right := madeIn(semi.Right)
	needed := slices.DeleteFunc(Uses(semi), func(column int) bool { return right[column] })
	top := semi.Left
	place := &top
	for next := sideWith(top, needed); next != nil; next = sideWith(*place, needed) {
		place = next
	}
	canFail := func(e *expr.Expr) bool { return !e.CannotFail() }
	if place == &top || slices.ContainsFunc(expressionsOf(semi), canFail) || roughSize(semi.Right).rows >= roughSize(*place).rows {
		return n
	}
	semi.Left, *place = *place, semi
	return top
}

// sideWith returns the side of a join that has all the given columns and can be filtered in its stead, or nil.
func sideWith(n Node, columns []int) *Node {
	join, isJoin := n.(*Join)
	if !isJoin || join.Kind != InnerJoin && join.Kind != LeftJoin {
		return nil
	}
	right := madeIn(join.Right)
	onRight := 0
	for _, column := range columns {
		if right[column] {
			onRight++
		}
	}
	switch {
	case onRight == 0:
		return &join.Left
	case onRight == len(columns) && join.Kind == InnerJoin:
		return &join.Right
	default:
		return nil
	}
}

// orderJoins takes each run of inner joins apart, and then always joins the two parts that give the fewest rows.
func orderJoins(n Node) Node {
	if join, isJoin := n.(*Join); !isJoin || join.Kind != InnerJoin {
		return rewriteInputs(n, orderJoins)
	}
	g := &joinGraph{owners: map[int]*joinPart{}}
	g.addEdges(g.addParts(n))
	for len(g.parts) > 1 {
		g.merge(g.bestPair())
	}
	return g.parts[0].node
}

type joinGraph struct {
	parts  []*joinPart
	edges  []*joinEdge
	owners map[int]*joinPart // by column
}

// joinPart is a relation, or several that have been joined.
type joinPart struct {
	node Node
	size
	into *joinPart // the part that it has become a side of
}

func (p *joinPart) current() *joinPart {
	if p.into == nil {
		return p
	}
	p.into = p.into.current()
	return p.into
}

// joinEdge is a term that no join has yet.
type joinEdge struct {
	term      *expr.Expr
	relations []*joinPart
	// values is how many different ones an equality or a search is thought to compare, and 0 for any other term.
	values float64
	// most is the same for its two relations alone, which bounds that of several keys together.
	most float64
}

// addParts adds the relations that n joins, and returns the terms.
func (g *joinGraph) addParts(n Node) []*expr.Expr {
	if join, isJoin := n.(*Join); isJoin && join.Kind == InnerJoin {
		return slices.Concat(g.addParts(join.Left), g.addParts(join.Right), join.Terms)
	}
	part := &joinPart{node: orderJoins(n)}
	part.size = roughSize(part.node)
	g.parts = append(g.parts, part)
	for column := range madeIn(part.node) {
		g.owners[column] = part
	}
	return nil
}

// addEdges takes columns that are equated, even through others, to have as many values as the smallest of their tables has rows.
func (g *joinGraph) addEdges(terms []*expr.Expr) {
	classes := map[int]*keyClass{}
	classOf := map[*joinEdge]*keyClass{}
	for _, term := range terms {
		edge := &joinEdge{term: term, most: math.Inf(1)}
		g.edges = append(g.edges, edge)
		columns := expr.ColumnsOf(term)
		for _, column := range columns {
			edge.relations = append(edge.relations, g.owners[column])
			edge.most = min(edge.most, g.owners[column].base)
		}
		if _, isEquality := equalityOf(term); !isEquality {
			if g.canSearch(edge, columns) {
				edge.values = max(1, edge.most)
			}
			continue
		}
		class := &keyClass{values: edge.most}
		for _, column := range columns {
			class.absorb(classes[column])
			classes[column] = class
		}
		classOf[edge] = class
	}
	for edge, class := range classOf {
		edge.values = max(1, class.current().values)
	}
}

// canSearch reports whether a join need not try all pairs for an edge between two relations.
func (g *joinGraph) canSearch(edge *joinEdge, columns []int) bool {
	if len(columns) == 0 {
		return false
	}
	_, second := edge.ends()
	right := columnSet{}
	for _, column := range columns {
		right[column] = g.owners[column] == second
	}
	return second != nil && searchesOf(edge.term, right) != nil
}

// keyClass is columns that are equated with each other.
type keyClass struct {
	values float64
	into   *keyClass
}

func (c *keyClass) current() *keyClass {
	for c.into != nil {
		c = c.into
	}
	return c
}

func (c *keyClass) absorb(other *keyClass) {
	if other != nil && other.current() != c {
		other = other.current()
		c.values, other.into = min(c.values, other.values), c
	}
}

// joinPair is two parts, with what their edges say of joining them.
type joinPair struct {
	left, right  *joinPart
	values, most float64
	otherTerms   int
}

// ends returns the parts that an edge connects, if there are just two.
func (e *joinEdge) ends() (first, second *joinPart) {
	first = e.relations[0].current()
	for _, relation := range e.relations[1:] {
		switch part := relation.current(); {
		case part == first || part == second:
		case second == nil:
			second = part
		default:
			return nil, nil
		}
	}
	return first, second
}

func (p *joinPair) add(edge *joinEdge) {
	if edge.values == 0 {
		p.otherTerms++
		return
	}
	p.most = max(p.most, edge.most, 1)
	p.values = min(max(p.values, 1)*edge.values, p.most)
}

func (p *joinPair) share() float64 {
	return keyShare(p.left.size, p.right.size, p.values) * math.Pow(shareOfOtherTest, float64(p.otherTerms))
}

// cost counts the rows that are held and the pairs that are tried.
func (p *joinPair) cost() float64 {
	return min(p.left.rows, p.right.rows) + p.left.rows*p.right.rows*keyShare(p.left.size, p.right.size, p.values)
}

func (g *joinGraph) bestPair() *joinPair {
	var pairs []*joinPair
	known := map[[2]*joinPart]*joinPair{}
	for _, edge := range g.edges {
		first, second := edge.ends()
		if second == nil {
			continue
		}
		pair := known[[2]*joinPart{first, second}]
		if pair == nil {
			pair = &joinPair{left: first, right: second}
			known[[2]*joinPart{first, second}], known[[2]*joinPart{second, first}] = pair, pair
			pairs = append(pairs, pair)
		}
		pair.add(edge)
	}
	if pairs != nil {
		return slices.MinFunc(pairs, func(a, b *joinPair) int { return cmp.Compare(a.cost(), b.cost()) })
	}
	bySize := slices.SortedStableFunc(slices.Values(g.parts), func(a, b *joinPart) int { return cmp.Compare(a.rows, b.rows) })
	return &joinPair{left: bySize[0], right: bySize[1]}
}

// merge joins a pair, in the order in which its parts were written, with all the terms that need no other part.
func (g *joinGraph) merge(pair *joinPair) {
	first, second := slices.Index(g.parts, pair.left), slices.Index(g.parts, pair.right)
	first, second = min(first, second), max(first, second)
	left, right := g.parts[first], g.parts[second]
	join := &Join{Kind: InnerJoin, Left: left.node, Right: right.node, Name: "a join", share: pair.share()}
	merged := &joinPart{node: join, size: pairedSize(left.size, right.size, join.share)}
	left.into, right.into = merged, merged
	g.parts[first] = merged
	g.parts = slices.Delete(g.parts, second, second+1)
	g.edges = slices.DeleteFunc(g.edges, func(edge *joinEdge) bool {
		only, another := edge.ends()
		if only != merged || another != nil {
			return false
		}
		join.Terms = append(join.Terms, edge.term)
		return true
	})
}
