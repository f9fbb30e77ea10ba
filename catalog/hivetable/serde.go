package hivetable

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

const textInputFormat = "org.apache.hadoop.mapred.TextInputFormat"

// properties are the settings of a SerDe.
type properties map[string]string

// textSerDes return the dialect that some properties mean.
var textSerDes = map[string]func(properties) (format.Dialect, error){
	"org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe": lazySimpleDialect,
	"org.apache.hadoop.hive.serde2.OpenCSVSerde":         openCSVDialect,
	"org.apache.hadoop.hive.serde2.JsonSerDe":            hiveJSONDialect,
	"org.apache.hive.hcatalog.data.JsonSerDe":            hiveJSONDialect,
	"org.openx.data.jsonserde.JsonSerDe":                 openXDialect,
}

// onlyValues has the properties that change what a file means in ways that we lack, with the values that do not.
// A table has many others, such as its statistics, so those that are not known cannot be refused.
var onlyValues = map[string][]string{
	"skip.footer.line.count":                     {"0"},
	"line.delim":                                 {"\n", "\r\n", "10", `\n`},
	"textinputformat.record.delimiter":           {"\n"},
	"serialization.encoding":                     {"utf-8", "utf8"},
	"timestamp.formats":                          {""},
	"serialization.last.column.takes.rest":       {"false"},
	"hive.serialization.decode.binary.as.base64": {"true"},
	"json.binary.format":                         {"base64"},
	"text.null.empty.line":                       {"false"},
	"case.insensitive":                           {"true"},
	"dots.in.keys":                               {"false"},
}

// serDeDialect returns that of a table or a partition with one of the textSerDes.
func (t *Table) serDeDialect(s Storage) (format.Dialect, error) {
	p := properties{}
	maps.Copy(p, s.SerDeParameters)
	maps.Copy(p, t.Parameters)
	dialect, err := p.dialectFor(s.SerDe)
	if err != nil {
		return dialect, err
	}
	// Hive and Spark give a partition the settings of the table's SerDe that it lacks, and Trino does not.
	for _, name := range slices.Sorted(maps.Keys(t.SerDeParameters)) {
		if _, isSet := p[name]; isSet {
			continue
		}
		p[name] = t.SerDeParameters[name]
		if inherited, err := p.dialectFor(s.SerDe); err != nil || inherited != dialect {
			return dialect, unsupported("it lacks its table's SerDe property %s, which Hive then applies and Trino does not; set it on the partition", name)
		}
	}
	return dialect, nil
}

func (p properties) dialectFor(serDe string) (d format.Dialect, err error) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if allowed := onlyValues[name]; allowed != nil && !slices.Contains(allowed, strings.ToLower(p[name])) {
			return d, p.refusal(name)
		}
	}
	d, err = textSerDes[serDe](p)
	if err != nil {
		return d, err
	}
	const headerKey = "skip.header.line.count"
	d.SerDe.HeaderLines, err = strconv.Atoi(cmp.Or(p[headerKey], "0"))
	if err != nil || d.SerDe.HeaderLines < 0 {
		return d, p.refusal(headerKey)
	}
	return d, nil
}

func (p properties) refusal(name string) error {
	return unsupported("its property %s = %q is not supported", name, fault.Shorten(p[name]))
}

// first returns the value of the first of some properties that is set.
func (p properties) first(names ...string) (value string, isSet bool) {
	for _, name := range names {
		if value, isSet = p[name]; isSet {
			break
		}
	}
	return value, isSet
}

// delimiter reads a byte that is given as a number or, failing that, as the low byte of a character.
func (p properties) delimiter(otherwise byte, names ...string) byte {
	text, _ := p.first(names...)
	if text == "" {
		return otherwise
	}
	if number, err := strconv.ParseInt(text, 10, 8); err == nil {
		return byte(number)
	}
	character, _ := utf8.DecodeRuneInString(text)
	return byte(character)
}

func lazySimpleDialect(p properties) (format.Dialect, error) {
	const nullKey, escapeKey = "serialization.null.format", "escape.delim"
	d := format.HiveTextFile()
	s := &d.SerDe
	s.Delimiters[0] = p.delimiter(s.Delimiters[0], "field.delim", "serialization.format")
	s.Delimiters[1] = p.delimiter(s.Delimiters[1], "collection.delim", "colelction.delim") //nolint:misspell // as Hive 1 and 2 write it
	s.Delimiters[2] = p.delimiter(s.Delimiters[2], "mapkey.delim")
	if null, isSet := p[nullKey]; isSet {
		s.Null = null
	}
	if !utf8.ValidString(s.Null) {
		return d, p.refusal(nullKey)
	}
	if _, isSet := p[escapeKey]; !isSet {
		return d, nil
	}
	s.Escape = p.delimiter('\\', escapeKey)
	if s.Escape == 0 {
		return d, p.refusal(escapeKey)
	}
	return d, nil
}

func openCSVDialect(p properties) (d format.Dialect, err error) {
	characters := map[string]rune{"separatorChar": ',', "quoteChar": '"', "escapeChar": '"'}
	for _, name := range slices.Sorted(maps.Keys(characters)) {
		if text, isSet := p[name]; isSet {
			characters[name], _ = utf8.DecodeRuneInString(text)
		}
		if c := characters[name]; c >= utf8.RuneError || c >= utf8.RuneSelf && name != "separatorChar" {
			return d, p.refusal(name)
		}
	}
	separator, quote, escape := characters["separatorChar"], characters["quoteChar"], characters["escapeChar"]
	if escape == '"' {
		escape = '\\' // the SerDe writes with the one and reads with the other
	}
	if separator == 0 || separator == quote || separator == escape || quote == escape && quote != 0 {
		return d, unsupported("its separatorChar, quoteChar and escapeChar are not three different characters")
	}
	serDe := format.SerDe{Name: format.OpenCSV, Quote: byte(quote), Escape: byte(escape)}
	return format.Dialect{Format: format.Delimited, Separator: string(separator), SerDe: serDe}, nil
}

func hiveJSONDialect(properties) (format.Dialect, error) {
	return format.Dialect{Format: format.JSONLines, SerDe: format.SerDe{Name: format.HiveJSON}}, nil
}

func openXDialect(p properties) (d format.Dialect, err error) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if column, isMapping := strings.CutPrefix(name, "mapping."); isMapping && !strings.EqualFold(column, p[name]) {
			return d, p.refusal(name)
		}
	}
	serDe := format.SerDe{Name: format.OpenXJSON, IgnoresMalformed: strings.EqualFold(p["ignore.malformed.json"], "true")}
	return format.Dialect{Format: format.JSONLines, SerDe: serDe}, nil
}
