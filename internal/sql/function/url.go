package function

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func urlFunctions() []Function {
	return []Function{
		scalar("url_extract_host", "URL", "varchar", "its host", urlPart(urlHost)).
			with(expr.UsesGoLibrary),
		scalar("url_extract_path", "URL", "varchar", "its path, decoded", urlPart(urlPath)).
			with(expr.UsesGoLibrary),
		scalar("url_extract_query", "URL", "varchar", "what follows the ?, decoded", urlPart(urlQuery)).
			with(expr.UsesGoLibrary),
		scalar("url_extract_protocol", "URL", "varchar", "its scheme, in lower case", urlPart(func(u *url.URL) string { return u.Scheme })).
			with(expr.UsesGoLibrary),
		scalar("url_extract_fragment", "URL", "varchar", "what follows the #, decoded", urlPart(func(u *url.URL) string { return u.Fragment })).
			with(expr.UsesGoLibrary),
		scalar("url_extract_port", "URL", "bigint", "its port, or NULL", simple(bigint, urlPort, 0, expr.AText)).
			with(expr.UsesGoLibrary),
		scalar("url_extract_parameter", "URL, name", "varchar", "the first value of that parameter, or NULL", simple(varchar, urlParameter, 0, expr.AText, expr.AText)).
			with(expr.UsesGoLibrary),
		scalar("url_decode", "text", "varchar", "without its escapes", simple(varchar, decoder("escaped for a URL", appendURLDecoded), 0, expr.AText)),
		scalar("url_encode", "text", "varchar", "escaped as a parameter's value", simple(varchar, encoder(appendURLEncoded), 0, expr.AText)),
	}
}

// parseURL also refuses the characters that RFC 2396 excludes and net/url lets pass.
func parseURL(text string) (*url.URL, bool) {
	isExcluded := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"<>\\^`{|}", r) }
	parsed, err := url.Parse(text)
	if err != nil || strings.ContainsFunc(text, isExcluded) {
		return nil, false
	}
	_, err = url.PathUnescape(parsed.RawQuery)
	return parsed, err == nil
}

// urlPart binds a function that gives a part of a URL, or NULL for a text that is none.
func urlPart(part func(*url.URL) string) expr.Binder {
	return simple(varchar, func(out *vector.Vector, args []*vector.Vector, i int) error {
		if parsed, ok := parseURL(string(args[0].Bytes(i))); ok {
			out.Data = appendValidUTF8(out.Data, []byte(part(parsed)))
			out.EndRow()
		} else {
			out.AppendNull()
		}
		return nil
	}, 0, expr.AText)
}

func urlHost(u *url.URL) string {
	if strings.HasPrefix(u.Host, "[") {
		return "[" + u.Hostname() + "]"
	}
	return u.Hostname()
}

func urlPort(out *vector.Vector, args []*vector.Vector, i int) error {
	port := types.Value{Null: true}
	if parsed, ok := parseURL(string(args[0].Bytes(i))); ok {
		number, err := strconv.ParseInt(parsed.Port(), 10, 32)
		port = types.Value{Int: number, Null: err != nil}
	}
	out.AppendValue(port)
	return nil
}

func urlPath(u *url.URL) string { return u.Path }

func urlQuery(u *url.URL) string {
	query, _ := url.PathUnescape(u.RawQuery) // parseURL has tried it
	return query
}

func urlParameter(out *vector.Vector, args []*vector.Vector, i int) error {
	parsed, ok := parseURL(string(args[0].Bytes(i)))
	if !ok || parsed.RawQuery == "" {
		out.AppendNull()
		return nil
	}
	for pair := range strings.SplitSeq(parsed.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name == string(args[1].Bytes(i)) {
			out.Data, _ = appendURLDecoded(out.Data, []byte(value)) // parseURL has tried it
			out.EndRow()
			return nil
		}
	}
	out.AppendNull()
	return nil
}

func appendURLDecoded(dst, text []byte) ([]byte, error) {
	decoded, err := url.QueryUnescape(string(text))
	return appendValidUTF8(dst, []byte(decoded)), err
}

// formEscapes mends the two characters in which an HTML form's encoding differs from net/url's.
var formEscapes = strings.NewReplacer("%2A", "*", "~", "%7E")

func appendURLEncoded(dst, text []byte) []byte {
	return append(dst, formEscapes.Replace(url.QueryEscape(string(text)))...)
}
