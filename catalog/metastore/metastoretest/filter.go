package metastoretest

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
)

// condition tests the values of a partition.
type condition func(values []string) bool

var (
	filterToken = regexp.MustCompile(`"[^"\\]*"|'[^'\\]*'|-?\w+|[<>]=?|\S`)
	keyword     = regexp.MustCompile(`(?i)^(and|between|const|date|in|like|not|or|struct|timestamp)$`)
	// orders has the results of a comparison that satisfy each operator.
	orders = map[string][]int{"=": {0}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
)

// filterParser takes comparisons, and, or and parentheses. Where real servers differ, it does what loses partitions:
// it orders text without regard to case, and compares the text of an integer for =.
type filterParser struct {
	tokens  []string
	keys    []hivetable.Column
	usesJDO bool
	err     error
}

func parseFilter(filter string, keys []hivetable.Column, usesJDO bool) (condition, error) {
	p := &filterParser{tokens: filterToken.FindAllString(filter, -1), keys: keys, usesJDO: usesJDO}
	matches := p.disjunction()
	p.expect("")
	return matches, p.err
}

func (p *filterParser) next() (token string) {
	if len(p.tokens) > 0 {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

func (p *filterParser) takes(token string) bool {
	return len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], token) && p.next() != ""
}

func (p *filterParser) expect(token string) {
	if p.next() != token {
		p.fail("Error parsing partition filter")
	}
}

func (p *filterParser) fail(message string) condition {
	p.err = cmp.Or(p.err, errors.New(message))
	return nil
}

func (p *filterParser) disjunction() condition {
	left := p.conjunction()
	if !p.takes("or") {
		return left
	}
	right := p.disjunction()
	return func(values []string) bool { return left(values) || right(values) }
}

func (p *filterParser) conjunction() condition {
	left := p.term()
	if !p.takes("and") {
		return left
	}
	right := p.conjunction()
	return func(values []string) bool { return left(values) && right(values) }
}

func (p *filterParser) term() condition {
	if p.takes("(") {
		defer p.expect(")")
		return p.disjunction()
	}
	name, operator, literal := p.next(), p.next(), p.next()
	at := slices.IndexFunc(p.keys, func(key hivetable.Column) bool { return strings.EqualFold(key.Name, name) })
	if at < 0 || keyword.MatchString(name) || orders[operator] == nil || literal == "" {
		return p.fail("Error parsing partition filter")
	}
	number, err := strconv.ParseInt(literal, 10, 64)
	isInteger := err == nil && strings.HasSuffix(p.keys[at].Type, "int")
	switch {
	case p.keys[at].Type == "string" && len(literal) > 1 && strings.ContainsAny(literal[:1], `"'`):
		text := strings.ToLower(literal[1 : len(literal)-1])
		return func(values []string) bool {
			return slices.Contains(orders[operator], strings.Compare(strings.ToLower(values[at]), text))
		}
	case isInteger && operator == "=":
		return func(values []string) bool { return values[at] == literal }
	case isInteger && !p.usesJDO:
		return func(values []string) bool {
			value, err := strconv.ParseInt(values[at], 10, 64)
			return err == nil && slices.Contains(orders[operator], cmp.Compare(value, number))
		}
	default:
		return p.fail("Filtering is supported only on partition keys of type string")
	}
}
