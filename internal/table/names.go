package table

import (
	"slices"
	"strings"
)

// IsHidden is true of the names that writers give to what is not data, or not yet.
func IsHidden(name string) bool {
	switch {
	case name == "" || name[0] == '.':
		return true
	case name[0] == '_' && !strings.Contains(name, "="):
		return true
	default:
		return strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_")
	}
}

// IsSkipped reports whether a path, relative to a table, lies where the table's listing does not go.
func IsSkipped(path string) bool {
	return path != "" && slices.ContainsFunc(strings.Split(path, "/"), IsHidden)
}

// IsIgnored is true of the names that are neither data nor a marker of any kind.
func IsIgnored(name string) bool {
	return IsHidden(name) && !IsMarkerFolder(name) && !anyMarker(func(m *Markers) bool { return holds(m.IsMarkerFile, name) })
}

// IsMarkerFolder is true of a folder by which some kind is detected.
func IsMarkerFolder(name string) bool { return slices.Contains(markerFolders, name) }

// IsMetadataName reports whether a file is named like one that says which files make a table.
func IsMetadataName(name string) bool {
	return anyMarker(func(m *Markers) bool {
		return holds(m.IsEntryFile, name) || holds(m.IsMarkerFile, name) || holds(m.IsMetadataFile, name)
	})
}

// IsPartName reports whether a folder is named like a part of a table, such as a partition.
func IsPartName(name string) bool {
	return anyMarker(func(m *Markers) bool { return holds(m.IsPartFolder, name) })
}

func anyMarker(test func(*Markers) bool) bool {
	for i := range markers {
		if test(&markers[i]) {
			return true
		}
	}
	return false
}

func holds(optional func(string) bool, name string) bool { return optional != nil && optional(name) }

// SchemaSuffix ends the name of a schema's folder in a Hive warehouse.
const SchemaSuffix = ".db"

// CutSchemaSuffix returns the name of the schema that a folder of the warehouse would be, and whether it is one whatever it holds.
func CutSchemaSuffix(folder string) (string, bool) {
	if at := len(folder) - len(SchemaSuffix); at > 0 && strings.EqualFold(folder[at:], SchemaSuffix) {
		return folder[:at], true
	}
	return folder, false
}

// IsSchemaName reports whether a folder of the warehouse is a schema, whatever it holds.
func IsSchemaName(name string) bool {
	_, isSchema := CutSchemaSuffix(name)
	return isSchema
}
