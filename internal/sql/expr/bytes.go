package expr

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"hash"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

var (
	varbinary = types.Of(types.Binary)
	aBinary   = parameter{func(t *types.Type) bool { return t.Kind == types.Binary }, varbinary}
)

// encoder makes a function from one that appends to dst what it makes of a value.
func encoder(encode func(dst, value []byte) []byte) rowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.Data = encode(out.Data, args[0].Bytes(i))
		out.EndRow()
		if len(out.Data) > maxTextSize {
			return errTextTooLong
		}
		return nil
	}
}

// decoder is encoder for a value that may not be in the named form.
func decoder(form string, decode func(dst, value []byte) ([]byte, error)) rowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) (err error) {
		out.Data, err = decode(out.Data, args[0].Bytes(i))
		if err != nil {
			return fault.New(fault.ErrValue, "'%s' is not %s: %v", fault.Shorten(string(args[0].Bytes(i))), form, err)
		}
		out.EndRow()
		return nil
	}
}

func appendSame(dst, value []byte) []byte { return append(dst, value...) }

func appendUpperHex(dst, value []byte) []byte {
	return append(dst, bytes.ToUpper(hex.AppendEncode(nil, value))...)
}

// appendFromBase64 takes a text with or without its padding, as Java does.
func appendFromBase64(dst, text []byte) ([]byte, error) {
	if bytes.HasSuffix(text, []byte("=")) {
		return base64.StdEncoding.AppendDecode(dst, text)
	}
	return base64.RawStdEncoding.AppendDecode(dst, text)
}

// appendValidUTF8 puts U+FFFD in the place of each invalid sequence.
func appendValidUTF8(dst, value []byte) []byte {
	valid, _, _ := transform.Append(unicode.UTF8.NewDecoder(), dst, value) // it replaces, and so never fails
	return valid
}

func hasher(newHash func() hash.Hash) func(*call) (*Expr, error) {
	return simple(varbinary, encoder(func(dst, value []byte) []byte {
		h := newHash()
		h.Write(value)
		return h.Sum(dst)
	}), 0, aBinary)
}
