package function

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/minisql/minisql/internal/base/fault"
)

// jsonStep is a member of an object or, if its name is a number, also an element of an array.
type jsonStep struct {
	name  string
	index int // or -1
}

func stepTo(name string) jsonStep {
	index, err := strconv.Atoi(name)
	if err != nil {
		index = -1
	}
	return jsonStep{name, index}
}

// compileJSONPath reads Trino's paths: $ and then any of .name, [name] and ["any text"].
func compileJSONPath(path string) (steps []jsonStep, err error) {
	rest, ok := strings.CutPrefix(path, "$")
	for ok && rest != "" {
		var name string
		name, rest, ok = cutJSONStep(rest)
		steps = append(steps, stepTo(name))
	}
	if !ok {
		return nil, fault.New(fault.ErrValue, `'%s' is not a JSON path, which is like $.name, $.list[0] or $["any text"]`, fault.Shorten(path))
	}
	return steps, nil
}

func cutJSONStep(path string) (name, rest string, ok bool) {
	switch {
	case path[0] == '.':
		name, rest = cutJSONName(path[1:])
		return name, rest, name != ""
	case strings.HasPrefix(path, `["`):
		quoted, _ := strconv.QuotedPrefix(path[1:])
		name, _ = strconv.Unquote(quoted)
		rest, ok = strings.CutPrefix(path[1+len(quoted):], "]")
		return name, rest, ok
	case path[0] == '[':
		name, rest = cutJSONName(path[1:])
		rest, ok = strings.CutPrefix(rest, "]")
		return name, rest, ok && name != ""
	default:
		return "", "", false
	}
}

func cutJSONName(path string) (name, rest string) {
	rest = strings.TrimLeftFunc(path, func(r rune) bool { return r == '_' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return path[:len(path)-len(rest)], rest
}
