package keylist

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
)

// valueOnLine returns the value on a line of a .txt, without what comes along when it is pasted from code, a mail or a phone.
func valueOnLine(line string, number int) (string, error) {
	if isBare(line) {
		return line, nil
	}
	value := trimmed(strings.Map(withoutDirectionMarks, line))
	value = strings.TrimRightFunc(value, func(r rune) bool { return isListSeparator(r) || isBlank(r) })
	if strings.Contains(value, "\t") {
		return "", fault.New(fault.ErrCorrupt, "line %d has a tab inside it, but this list has one value a line; a list with columns is a .tsv", number)
	}
	inner, quote := withoutQuotes(value)
	if quote == "" && hasAddressAmongOthers(value) || quote != "" && endsEarly(inner, quote) {
		return "", fault.New(fault.ErrCorrupt, "line %d has several values, but this list has one a line: %s", number, fault.Shorten(value))
	}
	if quote == "" {
		return value, nil
	}
	return trimmed(strings.ReplaceAll(inner, quote+quote, quote)), nil
}

// isBare passes most keys in one quick look: they are visible ASCII, with no quote or separator.
func isBare(line string) bool {
	for _, c := range []byte(line) {
		if c <= '\'' || c >= utf8.RuneSelf || c == ',' || c == ';' {
			return false
		}
	}
	return true
}

func withoutDirectionMarks(r rune) rune {
	if isDirectionMark(r) {
		return -1
	}
	return r
}

func isListSeparator(r rune) bool { return r == ',' || r == ';' }

// withoutQuotes returns what is between a pair of quotes, with the closing one, or else the value itself.
func withoutQuotes(value string) (inner, closing string) {
	const opening = `"'“‘„«`
	first, size := utf8.DecodeRuneInString(value)
	if !strings.ContainsRune(opening, first) {
		return value, ""
	}
	for _, pair := range []string{`""`, `''`, "“”", "‘’", "„“", "«»"} {
		closing, opens := strings.CutPrefix(pair, value[:size])
		if inner, closes := strings.CutSuffix(value[size:], closing); opens && closes {
			return inner, closing
		}
	}
	return value, ""
}

// endsEarly reports whether a quote is closed before a comma, as inside 'a', 'b'. That in 'O'Brien' is not.
func endsEarly(inner, quote string) bool {
	parts := strings.Split(strings.ReplaceAll(inner, quote+quote, ""), quote)
	return slices.ContainsFunc(parts[1:], func(after string) bool { return strings.IndexFunc(trimmed(after), isListSeparator) == 0 })
}

// hasAddressAmongOthers reports whether a value is a mail's line of recipients, or a row of a .csv with an address in it.
func hasAddressAmongOthers(value string) bool {
	if !strings.Contains(value, "@") {
		return false
	}
	parts := strings.FieldsFunc(value, isListSeparator)
	isAddress := func(part string) bool { return strings.Contains(part, "@") }
	isBareAddress := func(part string) bool { return isAddress(part) && !strings.ContainsAny(trimmed(part), " =") }
	return len(parts) > 1 && (slices.ContainsFunc(parts, isBareAddress) || isAddress(parts[0]) && isAddress(parts[len(parts)-1]))
}
