package function

import (
	_ "embed"
	"strings"
)

// missingFunctions names, one a line, functions of Trino 434. It is asked only about a name that is not ours.
//
//go:embed missing.txt
var missingFunctions string

func isTrinos(name string) bool { return strings.Contains("\n"+missingFunctions, "\n"+name+"\n") }
