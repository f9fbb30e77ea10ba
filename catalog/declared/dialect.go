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
	if d.Format != "CSV" && (s.Header != nil || s.Separator != nil) {
		return d, fault.New(fault.ErrInvalid, "header and separator need format = 'CSV'")
	}
	if d.Format == "TEXTFILE" && len(declaration.Columns) != 1 {
		return d, fault.New(fault.ErrInvalid, "a TEXTFILE table has one column, for the whole line; to split lines, use format = 'CSV' with a separator")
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
	d.Separator = strings.Replace(s.Separator.Text, `\t`, "\t", 1)
	if utf8.RuneCountInString(d.Separator) != 1 || strings.ContainsAny(d.Separator, "\"\r\n\x00\ufffd") {
		return d, fault.At(s.Separator.Span, fault.ErrInvalid, `the separator must be one character other than a quote or a line end, or \t for a tab`)
	}
	return d, nil
}
