package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// storedTexts have the rows 10 to 49, from the second line on. None is read through for a lookup, since its index has the columns.
var storedTexts = []struct{ table, file, firstLine, row, index, lookup string }{
	{"events", "a.jsonl", "", `{"user":{"id":%d},"tags":["t%[1]d"]}`, `hash ON events ("user".id)`, `"user".id = %d AND tags[1] = 't%[1]d'`},
	{"exports", "a.csv", "id;note", "0%d;note %[1]d", "bloom ON exports (id)", "id = '0%d' AND id = %[1]d"},
	{"logs", "a.log.gz", "", "request %[1]d-%[1]d-%[1]d-%[1]d-%[1]d", "ngram ON logs (value)", "value LIKE '%%request %[1]d-%[1]d-%[1]d-%[1]d%%'"},
}

func writeStoredText(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	l := openStored(t, dir)
	for _, sample := range storedTexts {
		text := sample.firstLine + "\n"
		for _, n := range span(10, 40) {
			text += fmt.Sprintf(sample.row, n) + "\n"
		}
		if filepath.Ext(sample.file) == ".gz" {
			text = gzipped(text)
		}
		l.write(filepath.Join(sample.table, sample.file), []byte(text))
		l.inSmallBlocks("CREATE INDEX " + sample.table + " USING " + sample.index + " WITH (freshness = 'mtime')")
	}
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
}

func TestStoredIndexesKeepTheBlocksOfText(t *testing.T) {
	if *storeIndex != "" {
		writeStoredText(t, filepath.Join(*storeIndex, "text"))
	}
	eachStored(t, "text", func(l *lake) {
		for _, sample := range storedTexts {
			lookup := `SELECT "$line" FROM ` + sample.table + " WHERE " + sample.lookup
			if got := l.run(fmt.Sprintf(lookup, 99)); got.FilesOpened != 0 {
				l.Errorf("an absent key in %s: %+v", sample.table, got.Stats)
			}
			for _, n := range span(10, 40) {
				if got := l.want(fmt.Sprintf(lookup, n), fmt.Sprint(n-8)); got.RowGroupsRead != 1 || got.FilesUnindexed != 0 {
					l.Errorf("%d in %s: %+v", n, sample.table, got.Stats)
				}
			}
		}
	})
}
