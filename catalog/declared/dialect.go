package declared

import (
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// dialectOf returns how a CREATE TABLE, whose format is in upper case, says that its text files are written.
func dialectOf(s *parse.CreateTable, declaration *table.Declaration) (d format.Dialect, err error) {
	if s.Format != nil && format.SequentialNamed(s.Format.Text) != nil {
		d.Format = s.Format.Text
	}
	switch {
	case d.Format != "CSV" && s.Header != nil:
		return d, fault.New(fault.ErrInvalid, "header needs format = 'CSV'")
	case d.Format != "CSV" && d.Format != "TEXTFILE" && s.Separator != nil:
		return d, fault.New(fault.ErrInvalid, "separator needs format = 'CSV' or 'TEXTFILE'")
	case d.Format == "TEXTFILE" && (len(declaration.Columns) != 1 || s.Separator != nil):
		return hiveTextFile(s.Separator)
	}
	if s.Header != nil {
		d.Header = format.HeaderAbsent
		if *s.Header {
			d.Header = format.HeaderPresent
		}
	}
	if s.Separator == nil {
		return d, nil
	}
	d.Separator = withTab(s.Separator.Text)
	if utf8.RuneCountInString(d.Separator) != 1 || strings.ContainsAny(d.Separator, "\"\r\n\x00\ufffd") {
		return d, fault.At(s.Separator.Span, fault.ErrInvalid, `the separator must be one character other than a quote or a line end, or \t for a tab`)
	}
	return d, nil
}

// hiveTextFile takes the separator that is declared, or nil.
func hiveTextFile(separator *parse.Name) (format.Dialect, error) {
	d := format.HiveTextFile()
	if separator == nil {
		return d, nil
	}
	text := withTab(separator.Text)
	if len(text) != 1 || strings.ContainsAny(text, "\r\n") {
		return d, fault.At(separator.Span, fault.ErrInvalid, `the separator of TEXTFILE must be one ASCII character other than a line end, or \t for a tab`)
	}
	d.SerDe.Delimiters[0] = text[0]
	return d, nil
}

func withTab(separator string) string { return strings.Replace(separator, `\t`, "\t", 1) }
