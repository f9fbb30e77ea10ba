package repl

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// Stand-ins are the characters of Unicode's last private plane.
	firstStandIn, lastStandIn = 0x100000, 0x10fffd
	// A line of more than longestShown characters is folded to its two ends.
	longestShown, shownEnd = 8000, 200
)

// standIns keeps what readline must not have in its line, and gives it one character for each: a tab,
// which it measures wrongly, what a terminal would obey, and the middle of a line that is too long to draw.
// Without that, each move of the cursor in a recalled list of 1,000 addresses takes over half a second.
type standIns struct {
	mu      sync.Mutex
	hidden  []hidden
	singles map[string]rune
}

// hidden is one character, or a stretch of a line, which may have stand-ins itself.
type hidden struct {
	text      string
	isStretch bool
}

func needsStandIn(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r >= firstStandIn || r == utf8.RuneError || r == insertMark || r == deleteMark ||
		unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// extend returns the line with text after it, as readline is to hold it.
func (s *standIns) extend(line []rune, text string) []rune {
	s.mu.Lock()
	defer s.mu.Unlock()
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if needsStandIn(r) {
			r = s.single(text[:size], r)
		}
		line, text = append(line, r), text[size:]
	}
	if len(line) <= longestShown || s.isFull() {
		return line
	}
	end := len(line) - shownEnd
	middle := s.add(hidden{string(line[shownEnd:end]), true})
	return slices.Concat(line[:shownEnd], []rune{middle}, line[end:])
}

func (s *standIns) single(character string, otherwise rune) rune {
	if r, known := s.singles[character]; known {
		return r
	}
	if s.isFull() {
		return otherwise
	}
	if s.singles == nil {
		s.singles = map[string]rune{}
	}
	character = strings.Clone(character)
	s.singles[character] = s.add(hidden{text: character})
	return s.singles[character]
}

func (s *standIns) isFull() bool { return len(s.hidden) > lastStandIn-firstStandIn }

func (s *standIns) add(h hidden) rune {
	s.hidden = append(s.hidden, h)
	return firstStandIn + rune(len(s.hidden)-1)
}

func (s *standIns) find(r rune) (h hidden, ok bool) {
	at := int(r - firstStandIn)
	if at < 0 || at >= len(s.hidden) {
		return h, false
	}
	return s.hidden[at], true
}

// reveal returns the text that a line of readline's stands for.
func (s *standIns) reveal(line string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.appendRevealed(nil, line))
}

func (s *standIns) appendRevealed(dst []byte, line string) []byte {
	for _, r := range line {
		switch h, ok := s.find(r); {
		case !ok:
			dst = utf8.AppendRune(dst, r)
		case h.isStretch:
			dst = s.appendRevealed(dst, h.text)
		default:
			dst = append(dst, h.text...)
		}
	}
	return dst
}

// Paint draws each stand-in in the one cell that readline counts for it.
func (s *standIns) Paint(line []rune, _ int) []rune {
	s.mu.Lock()
	defer s.mu.Unlock()
	painted := make([]rune, 0, len(line))
	for _, r := range line {
		switch h, ok := s.find(r); {
		case r == insertMark || r == deleteMark:
		case !ok:
			painted = append(painted, r)
		case h.isStretch:
			painted = append(painted, []rune("\x1b[7m…\x1b[27m")...)
		case h.text == "\t":
			painted = append(painted, ' ')
		default:
			painted = append(painted, utf8.RuneError)
		}
	}
	return painted
}
