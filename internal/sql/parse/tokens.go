package parse

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
)

const blockTokens = 1024

// tokenList is a statement's tokens, without comments and white space. The last one is a tokenEnd.
// Those of a long list would outweigh its text, so only two blocks are held, and the others are cut again when needed.
type tokenList struct {
	text   string // up to the semicolons at the end
	count  int
	starts []int32 // of each block, in text
	held   [2]tokenBlock

	parameterAt []int32 // the position among tokens of each ?
}

type tokenBlock struct {
	number int
	tokens []token
}

// lex checks all of a statement's tokens.
func lex(text string, budget *memory.Budget) (*tokenList, error) {
	l := &tokenList{text: text}
	l.held[0].tokens = make([]token, 0, min(16+len(text)/4, blockTokens))
	for at := 0; at < len(text); {
		kind, length, problem := scanToken(text[at:])
		t := token{kind, int32(at), int32(at + length)}
		switch {
		case problem != "":
			return nil, fault.At(t.span(), fault.ErrSyntax, "%s", problem)
		case kind == tokenBlank:
		case text[at] == ';':
			l.text = text[:min(at, len(l.text))]
		case at > len(l.text):
			semicolon := fault.Span{Start: len(l.text), End: len(l.text) + 1}
			return nil, fault.At(semicolon, fault.ErrSyntax, "only one statement can run at a time")
		case text[at] == '?':
			if err := budget.Take(bytesPerMark); err != nil {
				return nil, err
			}
			l.parameterAt = append(l.parameterAt, int32(l.count))
			l.add(t)
		default:
			l.add(t)
		}
		at += length
	}
	l.add(l.end())
	return l, nil
}

// scanToken is scan, but takes U& with the quotes after it as one token.
func scanToken(text string) (kind tokenKind, length int, problem string) {
	if isUnicodeQuoted(text) {
		kind, length, _, problem = scanUnicode(text)
		return kind, length, problem
	}
	return scan(text)
}

func (l *tokenList) end() token { return token{tokenEnd, int32(len(l.text)), int32(len(l.text))} }

func (l *tokenList) add(t token) {
	if l.count%blockTokens == 0 {
		l.starts = append(l.starts, t.start)
	}
	if l.count < blockTokens {
		l.held[0].tokens = append(l.held[0].tokens, t)
	}
	l.count++
}

func (l *tokenList) at(position int) token {
	number := uint(position) / blockTokens
	block := &l.held[number%2]
	if block.number != int(number) {
		l.load(block, int(number))
	}
	return block.tokens[uint(position)%blockTokens]
}

func (l *tokenList) load(block *tokenBlock, number int) {
	tokens := block.tokens[:0]
	for at := int(l.starts[number]); at < len(l.text) && len(tokens) < blockTokens; {
		kind, length, _ := scanToken(l.text[at:])
		if kind != tokenBlank {
			tokens = append(tokens, token{kind, int32(at), int32(at + length)})
		}
		at += length
	}
	if len(tokens) < blockTokens {
		tokens = append(tokens, l.end())
	}
	*block = tokenBlock{number, tokens}
}
