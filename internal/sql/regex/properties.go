package regex

import (
	"strings"
	"sync"
	"unicode"
)

var anyCharacter = charset{0, unicode.MaxRune}

// shorthand returns the set of \d, \s or \w, which are all within ASCII, or of \D, \S or \W. For another letter it returns nil.
func shorthand(letter rune) charset {
	switch letter {
	case 'd', 'D':
		return charset{'0', '9'}.complementIf(letter == 'D')
	case 's', 'S':
		return charset{'\t', '\r', ' ', ' '}.complementIf(letter == 'S')
	case 'w', 'W':
		return charset{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}.complementIf(letter == 'W')
	default:
		return nil
	}
}

// wordCharacters are those of \p{Word}, and the superscripts and fractions of Latin-1, which Joni's \b adds.
var wordCharacters = sync.OnceValue(func() charset {
	return union(posixClass("word"), charset{'²', '³', '¹', '¹', '¼', '¾'})
})

// posixClass returns the set of [[:name:]], which takes in all of Unicode, or nil.
func posixClass(name string) charset {
	switch name {
	case "alpha":
		return charsetOf(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	case "alnum":
		return union(posixClass("alpha"), posixClass("digit"))
	case "ascii":
		return charset{0, unicode.MaxASCII}
	case "blank":
		return union(charsetOf(unicode.Zs), charset{'\t', '\t'})
	case "cntrl":
		return charsetOf(unicode.Cc)
	case "digit":
		return charsetOf(unicode.Nd)
	case "graph":
		return charsetOf(unicode.White_Space, unicode.Cc, unicode.Cs, unicode.Cn).complement()
	case "lower":
		return charsetOf(unicode.Ll, unicode.Other_Lowercase)
	case "print":
		return union(posixClass("graph"), charsetOf(unicode.Zs))
	case "punct":
		return charsetOf(unicode.P)
	case "space":
		return charsetOf(unicode.White_Space)
	case "upper":
		return charsetOf(unicode.Lu, unicode.Other_Uppercase)
	case "word":
		return union(posixClass("alnum"), charsetOf(unicode.M, unicode.Pc))
	case "xdigit":
		return charsetOf(unicode.ASCII_Hex_Digit)
	default:
		return nil
	}
}

// looseName drops what does not count in the name of a property.
func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

var tablesByName = sync.OnceValue(func() map[string]*unicode.RangeTable {
	all := map[string]*unicode.RangeTable{}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for name, table := range tables {
			all[looseName(name)] = table
		}
	}
	for alias, name := range unicode.CategoryAliases {
		all[looseName(alias)] = unicode.Categories[name]
	}
	return all
})

// property returns the set of \p{name}, or nil.
func property(name string) charset {
	name = looseName(name)
	switch name {
	case "any":
		return anyCharacter
	case "assigned":
		return charsetOf(unicode.Cn).complement()
	case "alphabetic", "lowercase", "uppercase":
		return posixClass(name[:len("alpha")])
	}
	if set := posixClass(name); set != nil {
		return set
	}
	if table := tablesByName()[name]; table != nil {
		return charsetOf(table)
	}
	return nil
}
