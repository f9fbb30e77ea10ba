package keylist

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
)

const mostTitles = 20

// Certainty says how sure it is that the rows taken for a list's titles and header hold no key.
type Certainty uint8

const (
	// Certain is a header that was named, or a list that loses no row.
	Certain Certainty = iota
	// Likely is a word above numbers or addresses.
	Likely
	// Ambiguous is words above words.
	Ambiguous
	// Unknown is rows of one cell right above words, so that not even the names of the columns would show what is lost.
	Unknown
)

// layout says which rows of a sample are not data.
type layout struct {
	sample
	Certainty Certainty
	titles    int
	hasHeader bool
}

// Infer returns the list as it is read if a statement names none of its cells.
func (h *Head) Infer() *List {
	if h.samples == nil {
		return h.list(layout{sample: sample{firstLine: 1}})
	}
	return h.best(inferLayout)
}

func inferLayout(s sample) *layout {
	if len(s.rows) == 0 {
		return &layout{sample: s}
	}
	l := &layout{sample: s, titles: countTitles(s.rows), hasHeader: true, Certainty: Ambiguous}
	switch titles, header := s.rows[:l.titles], s.rows[l.titles]; {
	case !mayBeHeader(header):
		l.hasHeader, l.Certainty = false, Certain
	case standsAboveKeys(header, s.rows[l.titles+1:]) && !mayBeKeys(titles, header):
		l.Certainty = Likely
	case l.titles == 0 || header.Line > titles[l.titles-1].Line+1: // an empty row sets the titles apart
	case isSplit(titles[0]) && !slices.ContainsFunc(titles, isPhrase):
		l.titles = 0
	default:
		l.Certainty = Unknown
	}
	return l
}

// Naming returns the list under the first header that has all the names, or nil. Names such as _col0 alone mean that there is none.
func (h *Head) Naming(names []string) *List {
	named := h.best(func(s sample) *layout {
		at := slices.IndexFunc(s.rows, func(row Row) bool { return row.gives(names) })
		if at < 0 || at > mostTitles {
			return nil
		}
		return &layout{sample: s, titles: at, hasHeader: true}
	})
	if named != nil || slices.ContainsFunc(names, func(name string) bool { return !positionalName().MatchString(name) }) {
		return named
	}
	return h.best(func(s sample) *layout { return &layout{sample: s} })
}

var positionalName = lazy.Regexp(`^(?i:_col)\d+$`)

func (r Row) columnName(position int) string {
	if name := r.cell(position).text; name != "" {
		return name
	}
	return "_col" + strconv.Itoa(position)
}

// gives reports whether the row, as a header, has columns with all the names, and spells one of them itself.
func (r Row) gives(names []string) bool {
	columns := make([]string, r.fields)
	for position := range columns {
		columns[position] = r.columnName(position)
	}
	isMissing := func(name string) bool {
		return !slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
	}
	return slices.ContainsFunc(names, r.spells) && !slices.ContainsFunc(names, isMissing)
}

func (r Row) spells(name string) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return strings.EqualFold(c.text, name) })
}

// IsNamedBy reports whether some names of the list's columns prove its header, or that it has none.
func (l *List) IsNamedBy(names []string) bool {
	if l.Header == nil {
		return len(names) > 0
	}
	return slices.ContainsFunc(names, l.Header.spells)
}

// Ambiguity returns the error for a statement that would have to rely on the inferred header.
func (l *List) Ambiguity() error {
	first, role := *l.Header, "the header"
	if len(l.Titles) > 0 {
		first, role = l.Titles[0], "a title"
	}
	return fault.InFile(fault.New(fault.ErrInvalid, `line %d may be %s, or hold the key '%s'; name a column of the header, as in SELECT "%s", `+
		"or _col0 if the list has no header", first.Line, role, fault.Shorten(first.firstText()), fault.Shorten(l.Header.firstText())), l.Name)
}

func (r Row) firstText() string {
	return r.cell(max(0, slices.IndexFunc(r.cells, cell.isFilled))).text
}

// mayBeData is true of a named row that has a cell like those below it, under a first row that could head them all.
// A mistaken column name that happens to be a value, such as email, would otherwise make a title of the rows above.
func (l layout) mayBeData(named Row, below []Row) bool {
	first := l.rows[0]
	isFull := func(row Row) bool {
		return len(row.cells) >= max(2, len(named.cells)) && !slices.ContainsFunc(row.cells, func(c cell) bool { return !c.filled })
	}
	if !mayBeHeader(first) || slices.ContainsFunc(l.rows[:l.titles], func(row Row) bool { return !isFull(row) }) {
		return false
	}
	for position, c := range named.cells {
		isRepeated := slices.ContainsFunc(below, func(row Row) bool { return c.filled && row.cell(position).text == c.text })
		// A header may be a year or start with @, but it is no other kind of key.
		if isRepeated || c.isKey() && !headerKey().MatchString(c.text) {
			return true
		}
	}
	return false
}

func (c cell) isFilled() bool { return c.filled }

// checkTitles refuses a header amid its keys, where sorting all the rows puts it.
func (l layout) checkTitles() error {
	if l.titles == 0 {
		return nil
	}
	above, header, below := l.rows[l.titles-1], l.rows[l.titles], l.rows[l.titles+1:]
	if l.mayBeData(header, below) {
		return fault.New(fault.ErrInvalid, "line %d has a cell with the name that the query uses, but looks like data below the header in line %d: %s; "+
			"name a column of that header, or remove the lines above the real one", header.Line, l.rows[0].Line, l.rows[0])
	}
	isAlike := len(below) == 0 || slices.EqualFunc(above.cells, below[0].cells, func(a, b cell) bool { return a.isKey() == b.isKey() })
	hasWord := func(row Row) bool { return slices.ContainsFunc(row.cells, cell.isWord) }
	// An empty row does not make a title of several rows of keys, as when two files are joined.
	isSetApart := header.Line > above.Line+1 && (l.titles == 1 || slices.ContainsFunc(l.rows[:l.titles], hasWord))
	if !isAlike || isSetApart || mayBeHeader(above) {
		return nil
	}
	return fault.New(fault.ErrCorrupt, "line %d looks like data, but the header is below it: %s; move the header to the top", above.Line, above)
}

var (
	number = lazy.Regexp(`^[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?$`)
	// figures are also dates, phone numbers and IPv4 addresses.
	figures   = lazy.Regexp(`^\PL*\d\PL*$`)
	uuid      = lazy.Regexp(`^\{?[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\}?$`)
	headerKey = lazy.Regexp(`^(@.*|(19|20)\d\d(-\d\d){0,2})$`)
	digitRun  = lazy.Regexp(`\d{3}`)
)

// isKey reports whether a cell is a number or an address.
func (c cell) isKey() bool {
	if strings.Contains(c.text, "@") || figures().MatchString(c.text) || number().MatchString(c.text) || uuid().MatchString(c.text) {
		return true
	}
	_, err := netip.ParseAddr(c.text)
	return err == nil
}

func (c cell) isWord() bool { return c.text != "" && !c.isKey() }

func mayBeHeader(row Row) bool {
	return slices.ContainsFunc(row.cells, cell.isFilled) && !slices.ContainsFunc(row.cells, cell.isKey)
}

// mayBeKeys is true of titles that are single words right above the header, as rows with only their key filled are.
func mayBeKeys(titles []Row, header Row) bool {
	return len(titles) > 0 && header.Line == titles[len(titles)-1].Line+1 && !slices.ContainsFunc(titles, isPhrase)
}

func isPhrase(row Row) bool { return strings.Contains(row.cells[0].text, " ") }

// standsAboveKeys reports whether a row has a word above nothing but numbers or addresses. A123 is no word, but a key like them.
func standsAboveKeys(header Row, below []Row) bool {
	for position, c := range header.cells {
		hasKey := func(row Row) bool { return row.cell(position).isKey() }
		hasWord := func(row Row) bool { return row.cell(position).isWord() }
		if c.filled && !digitRun().MatchString(c.text) && slices.ContainsFunc(below, hasKey) && !slices.ContainsFunc(below, hasWord) {
			return true
		}
	}
	return false
}

// countTitles returns how many rows with only their first cell filled stand above a header with more.
// A list of one column with a stray separator looks much the same, and must not lose the keys above that.
func countTitles(rows []Row) int {
	count := slices.IndexFunc(rows, func(row Row) bool { return len(row.cells) > 1 })
	if count <= 0 || count > mostTitles || !mayBeHeader(rows[count]) {
		return 0
	}
	isBareKey := func(row Row) bool {
		text := row.cells[0].text
		return number().MatchString(text) || strings.Contains(text, "@") && !isPhrase(row)
	}
	below := rows[count+1:]
	isStray := !isSplit(rows[0]) && len(below) > 0 && !slices.ContainsFunc(below, isSplit)
	if isStray || slices.ContainsFunc(rows[:count], isBareKey) {
		return 0
	}
	return count
}
