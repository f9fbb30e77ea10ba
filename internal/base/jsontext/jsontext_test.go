package jsontext

import (
	"bytes"
	"testing"
)

func TestEveryByteIsJudgedInEveryPlace(t *testing.T) {
	for _, filler := range []byte(" !#[]~") {
		for c := range 256 {
			for place := range 17 {
				text := bytes.Repeat([]byte{filler}, 17)
				text[place] = byte(c)
				want := c >= 0x20 && c <= 0x7e && c != '"' && c != '\\'
				if IsPlain(text) != want || (len(AppendString(nil, text)) == len(text)+2) != want {
					t.Fatalf("%q gives %s", text, AppendString(nil, text))
				}
			}
		}
	}
}
