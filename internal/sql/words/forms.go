package words

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// mostLayers is how many escapings over each other are undone, as of a URL in JSON that is a string in other JSON.
const mostLayers = 3

// Forms gives the forms of a text that are searched: the text itself, and what it becomes as %XX and JSON's escapes are undone,
// in any order. An escape that is not valid stays as it is. Forms holds buffers, and is for one goroutine.
type Forms struct {
	unescaped [mostLayers][]byte
	folded    []byte
}

// Each calls visit with each form, folded. That is valid during the call.
func (f *Forms) Each(text []byte, visit func(folded []byte)) { f.each(text, 0, visit) }

func (f *Forms) each(text []byte, layer int, visit func(folded []byte)) {
	f.folded = AppendFolded(f.folded[:0], text)
	visit(f.folded)
	if layer == mostLayers {
		return
	}
	for _, e := range escapings {
		if bytes.IndexByte(text, e.sign) < 0 {
			continue
		}
		f.unescaped[layer] = e.appendUndone(f.unescaped[layer][:0], text)
		if len(f.unescaped[layer]) < len(text) {
			f.each(f.unescaped[layer], layer+1, visit)
		}
	}
}

type escaping struct {
	sign byte
	// appendOne takes the text after a sign, and returns how much of that it has used.
	appendOne func(dst, after []byte) (_ []byte, used int)
}

var escapings = [...]escaping{{'%', appendPercentEscape}, {'\\', appendJSONEscape}}

func (e escaping) appendUndone(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, e.sign)
		if at < 0 {
			return append(dst, text...)
		}
		var used int
		dst, used = e.appendOne(append(dst, text[:at]...), text[at+1:])
		if used == 0 {
			dst = append(dst, e.sign)
		}
		text = text[at+1+used:]
	}
}

func appendPercentEscape(dst, after []byte) (_ []byte, used int) {
	var code [1]byte
	if !decodeHex(code[:], after) {
		return dst, 0
	}
	return append(dst, code[0]), 2
}

func appendJSONEscape(dst, after []byte) (_ []byte, used int) {
	if len(after) == 0 {
		return dst, 0
	}
	if at := strings.IndexByte(`"\/bfnrt`, after[0]); at >= 0 {
		return append(dst, "\"\\/\b\f\n\r\t"[at]), 1
	}
	const length = len("uXXXX")
	r, isValid := codeUnit(after)
	if !isValid {
		return dst, 0
	}
	if rest, isEscape := bytes.CutPrefix(after[length:], []byte{'\\'}); isEscape && utf16.IsSurrogate(r) {
		low, _ := codeUnit(rest)
		if whole := utf16.DecodeRune(r, low); whole != utf8.RuneError {
			return utf8.AppendRune(dst, whole), 2*length + 1
		}
	}
	return utf8.AppendRune(dst, r), length
}

// codeUnit reads uXXXX.
func codeUnit(text []byte) (_ rune, isValid bool) {
	var code [2]byte
	if len(text) == 0 || text[0] != 'u' || !decodeHex(code[:], text[1:]) {
		return 0, false
	}
	return rune(code[0])<<8 | rune(code[1]), true
}

// decodeHex fills dst from the start of a text.
func decodeHex(dst, text []byte) (isValid bool) {
	if len(text) < 2*len(dst) {
		return false
	}
	_, err := hex.Decode(dst, text[:2*len(dst)])
	return err == nil
}
