package output

import (
	"github.com/minisql/minisql/internal/base/jsontext"
	"github.com/minisql/minisql/internal/data/types"
)

// jsonLines writes an object a row.
type jsonLines struct{}

func (jsonLines) frame(columns []column) frame {
	f := frame{null: "null", end: "}\n"}
	opener := byte('{')
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	for _, name := range types.UniqueNames(names) {
		f.leads = append(f.leads, string(jsontext.AppendString([]byte{opener}, []byte(name)))+":")
		opener = ','
	}
	return f
}

func (jsonLines) treatment(column column, texts *cells) treatment {
	const lettersOfNotFinite = "NI"
	switch class := column.class; {
	case class == plainClass, class == bytesClass, class == textClass && jsontext.IsPlain(texts.all()):
		return quoted
	case class == textClass, class == numberClass && hasAnyOf(texts.all(), lettersOfNotFinite):
		return escaped
	default:
		return asIs
	}
}

func (jsonLines) appendEscaped(dst []byte, class class, text []byte) []byte {
	if class == numberClass && isFinite(text) {
		return append(dst, text...)
	}
	return jsontext.AppendString(dst, text)
}

// isFinite tells a number from NaN, Infinity and -Infinity, which end in a letter.
func isFinite(number []byte) bool { return number[len(number)-1] <= '9' }
