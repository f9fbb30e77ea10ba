package hivetable

import "strings"

// A table of one of Spark's data sources has its real definition in parameters, and its options in those of the SerDe.

// leavesPartitionsToFolders is true of a table of Spark's own whose partitions Spark finds by listing.
func (t *Table) leavesPartitionsToFolders() bool {
	return t.isOfSpark() && !t.is("spark.sql.partitionProvider", "catalog")
}

func (t *Table) isOfSpark() bool {
	return t.Parameters[providerKey] != "" && !t.is(providerKey, "hive")
}

// option takes a name in any letter case, as Spark does.
func (t *Table) option(name string) string {
	for key, value := range t.SerDeParameters {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// checkSparkFiles refuses a table whose files Spark picks by other rules than their folder.
func (t *Table) checkSparkFiles(path string) error {
	for _, name := range []string{"pathGlobFilter", "modifiedBefore", "modifiedAfter"} {
		if t.option(name) != "" {
			return unsupported("its Spark option %s is not supported", name)
		}
	}
	if strings.ContainsAny(path, `*?[]{}\`) {
		return unsupported("Spark takes its location %s as a glob, which is not supported", path)
	}
	return nil
}
