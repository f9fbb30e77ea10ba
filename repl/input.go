package repl

import (
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/lazy"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	deleteKey  = "\x1b[3~"
)

// The editor acts on these, and takes them out of the line again. They have no width.
const (
	insertMark = '\u2063'
	deleteMark = '\u2064' // Readline cannot tell Delete from Ctrl-D, which leaves.
)

// input is a key for readline, or a text to insert.
type input struct{ key, text string }

// escapeKey matches a key that starts with Escape, where readline ends it.
var escapeKey = lazy.Regexp(`^\x1b(?:[\[O][0-9;]*[^0-9;]|[^\[O])`)

// decode cuts what a terminal has sent at once into inputs. The rest is the start of a key.
func decode(burst string) (inputs []input, rest string) {
	isPaste := len(burst) >= pasteBytes
	isKey := func(r rune) bool { return r < ' ' && (r != '\t' || !isPaste) || r == '\x7f' }
	for burst != "" {
		length := 1
		switch {
		case strings.HasPrefix(burst, pasteStart):
			pasted, after, _ := strings.Cut(burst[len(pasteStart):], pasteEnd)
			inputs, length = appendLines(inputs, pasted), len(burst)-len(after)
		case strings.HasPrefix(burst, deleteKey):
			inputs, length = append(inputs, input{key: string(deleteMark)}), len(deleteKey)
		case burst[0] == 0, strings.HasPrefix(burst, "\x1b\x1b"), strings.HasPrefix(burst, "\r\n"):
			// The first byte is dropped. Readline takes a zero, which is Ctrl-Space, for the end of the input.
		case burst[0] == '\x1b':
			length = len(escapeKey().FindString(burst))
			if length == 0 {
				return inputs, burst
			}
			inputs = append(inputs, input{key: burst[:length]})
		case isKey(rune(burst[0])):
			inputs = append(inputs, input{key: burst[:1]})
		default:
			length = strings.IndexFunc(burst, isKey)
			if length < 0 {
				length = wholeCharacters(burst)
			}
			if length == 0 {
				return inputs, burst
			}
			inputs = append(inputs, typed(burst[:length]))
		}
		burst = burst[length:]
	}
	return inputs, ""
}

// typed keeps one character a key, which narrows a menu of completions.
func typed(text string) input {
	r, size := utf8.DecodeRuneInString(text)
	if size == len(text) && !needsStandIn(r) {
		return input{key: text}
	}
	return input{text: text}
}

// wholeCharacters returns the length of text without a last character that is cut short.
func wholeCharacters(text string) int {
	for at := max(0, len(text)-utf8.UTFMax+1); at < len(text); at++ {
		if !utf8.FullRuneInString(text[at:]) {
			return at
		}
	}
	return len(text)
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// appendLines enters each whole line of a paste. Nothing else in it is a key.
func appendLines(inputs []input, pasted string) []input {
	for line := range strings.Lines(lineEndings.Replace(pasted)) {
		text, isWhole := strings.CutSuffix(line, "\n")
		if text != "" {
			inputs = append(inputs, input{text: text})
		}
		if isWhole {
			inputs = append(inputs, input{key: "\r"})
		}
	}
	return inputs
}
