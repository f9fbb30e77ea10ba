package hivetable

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// sparkTextSources has Spark's data sources of text, by their names in lower case.
var sparkTextSources = map[string]format.SerDeName{
	"csv": format.SparkCSV, "org.apache.spark.sql.execution.datasources.csv": format.SparkCSV, "com.databricks.spark.csv": format.SparkCSV,
	"json": format.SparkJSON, "org.apache.spark.sql.execution.datasources.json": format.SparkJSON, "org.apache.spark.sql.json": format.SparkJSON,
	"text": format.SparkText,
}

// harmlessOptions may have any value. They serve a writer or the inference of a schema, are checked elsewhere,
// or only let Spark accept input for which we fail.
var harmlessOptions = []string{
	"path", "serialization.format", "recursivefilelookup", "pathglobfilter", "modifiedbefore", "modifiedafter",
	"compression", "codec", "quoteall", "escapequotes", "ignorenullfields", "maxrecordsperfile", "partitionoverwritemode",
	"inferschema", "mergeschema", "samplingratio", "preferdate", "prefersdecimal", "primitivesasstring", "dropfieldifallnull", "infertimestamp",
	"ignorecorruptfiles", "ignoremissingfiles", "maxcolumns", "maxcharspercolumn", "unescapedquotehandling",
	"allowcomments", "allowunquotedfieldnames", "allowsinglequotes", "allownumericleadingzeros", "allownonnumericnumbers",
	"allowbackslashescapinganycharacter", "allowunquotedcontrolchars",
}

// csvOptions are those that sparkCSVDialect reads.
var csvOptions = []string{"sep", "delimiter", "quote", "escape", "comment", "header", "nullvalue"}

// defaultOptions are accepted with the values that mean what we do anyway.
var defaultOptions = map[string][]string{
	"encoding": {"utf-8", "utf8"}, "charset": {"utf-8", "utf8"}, "timezone": {"utc", "gmt", "z"}, "mode": {"permissive"},
	"multiline": {"false"}, "wholetext": {"false"}, "enforceschema": {"true"}, "emptyvalue": {""},
	"ignoreleadingwhitespace": {"false"}, "ignoretrailingwhitespace": {"false"},
}

// sparkDialect refuses every option that it does not know, since the options are only what the table's maker has given.
func (t *Table) sparkDialect(source format.SerDeName) (d format.Dialect, err error) {
	options := properties{}
	for _, name := range slices.Sorted(maps.Keys(t.SerDeParameters)) {
		folded, value := strings.ToLower(name), t.SerDeParameters[name]
		options[folded] = value
		isRead := source == format.SparkCSV && slices.Contains(csvOptions, folded)
		if !isRead && !slices.Contains(harmlessOptions, folded) && !slices.Contains(defaultOptions[folded], strings.ToLower(value)) {
			return d, errOption(name, value)
		}
	}
	switch source {
	case format.SparkCSV:
		return sparkCSVDialect(options)
	case format.SparkJSON:
		return format.Dialect{Format: format.JSONLines, SerDe: format.SerDe{Name: source}}, nil
	default:
		return format.Dialect{Format: format.Delimited, SerDe: format.SerDe{Name: source}}, nil
	}
}

func errOption(name, value string) error {
	return unsupported("its Spark option %s = %q is not supported", name, fault.Shorten(value))
}

func sparkCSVDialect(options properties) (format.Dialect, error) {
	separator, _ := options.first("sep", "delimiter")
	d := format.Dialect{
		Format:    format.Delimited,
		Separator: cmp.Or(strings.ReplaceAll(separator, `\t`, "\t"), ","),
		SerDe:     format.SerDe{Name: format.SparkCSV, Quote: '"', Escape: '\\', Null: options["nullvalue"]},
	}
	switch {
	case strings.ContainsAny(d.Separator, "\\\ufffd"):
		return d, errOption("sep", separator)
	case !utf8.ValidString(d.SerDe.Null):
		return d, errOption("nullValue", d.SerDe.Null)
	case strings.EqualFold(options["header"], "true"):
		d.SerDe.HeaderLines = 1
	}
	for name, character := range map[string]*byte{"quote": &d.SerDe.Quote, "escape": &d.SerDe.Escape, "comment": &d.SerDe.Comment} {
		switch value, isSet := options[name]; {
		case len(value) > 1:
			return d, errOption(name, value)
		case value != "":
			*character = value[0]
		case isSet:
			*character = 0
		}
	}
	return d, nil
}
