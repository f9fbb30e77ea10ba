package function

import (
	"bytes"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"slices"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func binaryFunctions() []Function {
	return []Function{
		scalar("to_hex", "varbinary", "varchar", "in upper-case hexadecimal", simple(varchar, encoder(appendUpperHex), 0, aBinary)),
		scalar("from_hex", "text", "varbinary", "the bytes of hexadecimal", simple(varbinary, decoder("hexadecimal", hex.AppendDecode), 0, aTextOrBinary)),
		scalar("to_base64", "varbinary", "varchar", "in Base64", simple(varchar, encoder(base64.StdEncoding.AppendEncode), 0, aBinary)),
		scalar("from_base64", "text", "varbinary", "the bytes of Base64", simple(varbinary, decoder("Base64", fromBase64(base64.StdEncoding)), 0, aTextOrBinary)),
		scalar("to_base64url", "varbinary", "varchar", "in Base64 with - and _", simple(varchar, encoder(base64.URLEncoding.AppendEncode), 0, aBinary)),
		scalar("from_base64url", "text", "varbinary", "the bytes of that", simple(varbinary, decoder("Base64 for a URL", fromBase64(base64.URLEncoding)), 0, aTextOrBinary)),
		scalar("to_base32", "varbinary", "varchar", "in Base32", simple(varchar, encoder(base32.StdEncoding.AppendEncode), 0, aBinary)),
		scalar("from_base32", "text", "varbinary", "the bytes of Base32", simple(varbinary, decoder("Base32", appendFromBase32), 0, aTextOrBinary)),
		scalar("to_big_endian_32", "integer", "varbinary", "its 4 bytes, the highest first", toBigEndian(integer)),
		scalar("to_big_endian_64", "bigint", "varbinary", "its 8 bytes, the highest first", toBigEndian(bigint)),
		scalar("from_big_endian_32", "varbinary", "integer", "the number of those 4 bytes", simple(integer, fromBigEndian(4), 0, aBinary)),
		scalar("from_big_endian_64", "varbinary", "bigint", "the number of those 8 bytes", simple(bigint, fromBigEndian(8), 0, aBinary)),
		scalar("to_utf8", "text", "varbinary", "its bytes", simple(varbinary, encoder(appendSame), 0, expr.AText)).
			with(expr.NeverFails),
		scalar("from_utf8", "varbinary", "varchar", "as text, with U+FFFD for what is invalid", simple(varchar, encoder(appendValidUTF8), 0, aBinary)),

		scalar("md5", "varbinary", "varbinary", "the MD5 hash", hasher(md5.New)).
			with(expr.NeverFails),
		scalar("sha1", "varbinary", "varbinary", "the SHA-1 hash", hasher(sha1.New)).
			with(expr.NeverFails),
		scalar("sha256", "varbinary", "varbinary", "the SHA-256 hash", hasher(sha256.New)).
			with(expr.NeverFails),
		scalar("sha512", "varbinary", "varbinary", "the SHA-512 hash", hasher(sha512.New)).
			with(expr.NeverFails),
		scalar("xxhash64", "varbinary", "varbinary", "the xxHash64", hasher(func() hash.Hash { return xxhash.New() })).
			with(expr.NeverFails),
		scalar("crc32", "varbinary", "bigint", "the CRC-32", simple(bigint, checksum, 0, aBinary)).
			with(expr.NeverFails),
		scalar("hmac_md5", "varbinary, key", "varbinary", "the HMAC with MD5", signer(md5.New)),
		scalar("hmac_sha1", "varbinary, key", "varbinary", "the HMAC with SHA-1", signer(sha1.New)),
		scalar("hmac_sha256", "varbinary, key", "varbinary", "the HMAC with SHA-256", signer(sha256.New)),
		scalar("hmac_sha512", "varbinary, key", "varbinary", "the HMAC with SHA-512", signer(sha512.New)),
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

// fromBase64 takes a text with or without its padding, as Java does.
func fromBase64(padded *base64.Encoding) func(dst, text []byte) ([]byte, error) {
	bare := padded.WithPadding(base64.NoPadding)
	return func(dst, text []byte) ([]byte, error) {
		if bytes.HasSuffix(text, []byte("=")) {
			return padded.AppendDecode(dst, text)
		}
		return bare.AppendDecode(dst, text)
	}
}

func appendFromBase32(dst, text []byte) ([]byte, error) {
	const group = 8
	padding := bytes.Repeat([]byte("="), -len(text)&(group-1))
	return base32.StdEncoding.AppendDecode(dst, slices.Concat(text, padding))
}

func toBigEndian(t *types.Type) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, expr.AnInteger) || !types.Common(c.Args[0].Type, t).Equal(t) {
			return nil, c.Mismatch()
		}
		return c.Returns(varbinary, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			all := binary.BigEndian.AppendUint64(nil, uint64(args[0].Ints[i]))
			out.AppendBytes(all[bitsBelow[t.Kind]/8:])
			return nil
		}))
	}
}

func fromBigEndian(size int) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		var all [8]byte
		if given := len(args[0].Bytes(i)); given != size {
			return fault.New(fault.ErrValue, "the number needs %d bytes, not %d", size, given)
		}
		copy(all[:], args[0].Bytes(i))
		out.AppendInt(int64(binary.BigEndian.Uint64(all[:])) >> (64 - 8*size))
		return nil
	}
}

func checksum(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendInt(int64(crc32.ChecksumIEEE(args[0].Bytes(i))))
	return nil
}

func signer(newHash func() hash.Hash) expr.Binder {
	return simple(varbinary, func(out *vector.Vector, args []*vector.Vector, i int) error {
		h := hmac.New(newHash, args[1].Bytes(i))
		h.Write(args[0].Bytes(i))
		out.AppendBytes(h.Sum(nil))
		return nil
	}, 0, aBinary, aBinary)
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
