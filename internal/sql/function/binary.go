package function

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func binaryFunctions() []Function {
	return []Function{
		scalar("to_hex", "varbinary", "varchar", "in upper-case hexadecimal", simple(varchar, encoder(appendUpperHex), 0, aBinary)),
		scalar("from_hex", "text", "varbinary", "the bytes of hexadecimal", simple(varbinary, decoder("hexadecimal", hex.AppendDecode), 0, aTextOrBinary)),
		scalar("to_base64", "varbinary", "varchar", "in Base64", simple(varchar, encoder(base64.StdEncoding.AppendEncode), 0, aBinary)),
		scalar("from_base64", "text", "varbinary", "the bytes of Base64", simple(varbinary, decoder("Base64", appendFromBase64), 0, aTextOrBinary)),
		scalar("to_utf8", "text", "varbinary", "its bytes", simple(varbinary, encoder(appendSame), 0, expr.AText)).
			with(expr.NeverFails),
		scalar("from_utf8", "varbinary", "varchar", "as text, with U+FFFD for what is invalid", simple(varchar, encoder(appendValidUTF8), 0, aBinary)),

		scalar("md5", "varbinary", "varbinary", "the MD5 hash", hasher(md5.New)).
			with(expr.NeverFails),
		scalar("sha1", "varbinary", "varbinary", "the SHA-1 hash", hasher(sha1.New)).
			with(expr.NeverFails),
		scalar("sha256", "varbinary", "varbinary", "the SHA-256 hash", hasher(sha256.New)).
			with(expr.NeverFails),
	}
}

// encoder makes a function from one that appends to dst what it makes of a value.
func encoder(encode func(dst, value []byte) []byte) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.Data = encode(out.Data, args[0].Bytes(i))
		out.EndRow()
		return expr.CheckTextSize(out)
	}
}

// decoder is encoder for a value that may not be in the named form.
func decoder(form string, decode func(dst, value []byte) ([]byte, error)) expr.RowFunc {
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

func hasher(newHash func() hash.Hash) expr.Binder {
	return simple(varbinary, encoder(func(dst, value []byte) []byte {
		h := newHash()
		h.Write(value)
		return h.Sum(dst)
	}), 0, aBinary)
}
