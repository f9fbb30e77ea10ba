package function

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
	"github.com/minisql/minisql/internal/sql/expr"
)

// cutter makes left or right. A negative count is the number of characters to leave out at the other end.
func cutter(keepsStart bool) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		text, count := args[0].Bytes(i), args[1].Ints[i]
		size := int64(utf8.RuneCount(text))
		if count < 0 {
			count = max(0, size+count)
		}
		if keepsStart {
			out.AppendBytes(text[:chars.Offset(text, count)])
		} else {
			out.AppendBytes(text[chars.Offset(text, max(0, size-count)):])
		}
		return nil
	}
}

func endsWith(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendInt(types.Bool(bytes.HasSuffix(args[0].Bytes(i), args[1].Bytes(i))))
	return nil
}

func translate(out *vector.Vector, args []*vector.Vector, i int) error {
	from, to := bytes.Runes(args[1].Bytes(i)), bytes.Runes(args[2].Bytes(i))
	for text := args[0].Bytes(i); len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		switch at := slices.Index(from, r); {
		case at < 0:
			out.Data = append(out.Data, text[:size]...)
		case at < len(to):
			out.Data = utf8.AppendRune(out.Data, to[at])
		}
		text = text[size:]
	}
	out.EndRow()
	return expr.CheckTextSize(out)
}

func hammingDistance(out *vector.Vector, args []*vector.Vector, i int) error {
	a, b := bytes.Runes(args[0].Bytes(i)), bytes.Runes(args[1].Bytes(i))
	if len(a) != len(b) {
		return fault.New(fault.ErrValue, "the texts must have one length, not %d and %d", len(a), len(b))
	}
	var distance int64
	for at := range a {
		distance += types.Bool(a[at] != b[at])
	}
	out.AppendInt(distance)
	return nil
}

func luhnCheck(out *vector.Vector, args []*vector.Vector, i int) error {
	digits, sum := args[0].Bytes(i), 0
	for at, character := range digits {
		if character < '0' || character > '9' {
			return fault.New(fault.ErrValue, "'%s' is not only digits", fault.Shorten(string(digits)))
		}
		digit := int(character - '0')
		if (len(digits)-at)%2 == 0 {
			digit = 2*digit/10 + 2*digit%10
		}
		sum += digit
	}
	out.AppendInt(types.Bool(len(digits) > 0 && sum%10 == 0))
	return nil
}

// soundCodes has the code of each letter. Vowels have 0, and H and W, which do not part two like sounds, a dash.
const soundCodes = "0123012-02245501262301-202"

func soundex(out *vector.Vector, args []*vector.Vector, i int) error {
	const length = 4
	var code []byte
	var last byte
	for _, letter := range string(bytes.ToUpper(args[0].Bytes(i))) {
		switch {
		case len(code) == length || !unicode.IsLetter(letter):
			continue
		case letter > 'Z':
			return fault.New(fault.ErrValue, "soundex takes only the letters A to Z, not %c", letter)
		}
		sound := soundCodes[letter-'A']
		switch {
		case code == nil:
			code = append(code, byte(letter))
		case sound == '-':
			continue
		case sound != '0' && sound != last:
			code = append(code, sound)
		}
		last = sound
	}
	if code != nil {
		code = append(code, "000"...)[:length]
	}
	out.AppendBytes(code)
	return nil
}
