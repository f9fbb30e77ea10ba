package expr

import (
	_ "embed"
	"strings"
)

// missingFunctions names, one a line, the functions of Trino 434 that are not ours.
//
//go:embed missing.txt
var missingFunctions string

func isTrinos(name string) bool { return strings.Contains("\n"+missingFunctions, "\n"+name+"\n") }
