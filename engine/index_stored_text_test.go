package engine

import (
	"fmt"
	"math/rand/v2"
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
			text = string(gzippedInBlocks(rand.New(rand.NewPCG(1, 1)), text))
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
		last := l.inSmallBlocks("SELECT 1 FROM logs WHERE value LIKE '%request 49-49-49-49%'")
		first := l.inSmallBlocks("SELECT 1 FROM logs WHERE value LIKE '%request 10-10-10-10%'")
		if last.BytesRead >= first.BytesRead {
			l.Errorf("the log is not entered at a restart point: %+v", last.Stats)
		}
		for _, sample := range storedTexts {
			lookup := `SELECT "$line" FROM ` + sample.table + " WHERE " + sample.lookup
			if got := l.run(fmt.Sprintf(lookup, 99)); got.FilesOpened != 0 {
				l.Errorf("an absent key in %s: %+v", sample.table, got.Stats)
			}
			for _, n := range span(10, 40) {
				if got := l.inSmallBlocks(fmt.Sprintf(lookup, n)); got.String() != fmt.Sprint(n-8) || got.RowGroupsRead != 1 || got.FilesUnindexed != 0 {
					l.Errorf("%d in %s: %+v", n, sample.table, got.Stats)
				}
			}
		}
	})
}
