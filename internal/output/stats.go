package output

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/minisql/minisql/engine"
)

// statsJSON is the line that --stats prints.
func statsJSON(s engine.Stats, remote bool) string {
	requests := ""
	if remote || s.Requests > 0 {
		requests = fmt.Sprintf(`"requests":%d,`, s.Requests)
	}
	if s.CatalogCalls > 0 {
		requests += fmt.Sprintf(`"catalog_calls":%d,`, s.CatalogCalls)
	}
	return fmt.Sprintf(`{"files":%d,"files_opened":%d,"files_unindexed":%d,"stripes":%d,"stripes_read":%d,`+
		`"row_groups_read":%d,"bytes_read":%d,%s"rows":%d,"elapsed_ms":%.3f}`,
		s.Files, s.FilesOpened, s.FilesUnindexed, s.Stripes, s.StripesRead,
		s.RowGroupsRead, s.BytesRead, requests, s.Rows, milliseconds(s.Elapsed))
}

// summary is the line for people, such as "1 row in 2.1 ms, 1 of 4 stripes read".
func summary(s engine.Stats, hasResult bool) string {
	outcome, elapsed := "OK", fmt.Sprintf("%.1f ms", milliseconds(s.Elapsed))
	if hasResult {
		outcome = counted(s.Rows, "row")
	}
	if s.Elapsed >= time.Second {
		elapsed = fmt.Sprintf("%.2f s", s.Elapsed.Seconds())
	}
	if s.Stripes == 0 {
		return outcome + " in " + elapsed
	}
	return fmt.Sprintf("%s in %s, %s of %s read", outcome, elapsed, humanize.Comma(s.StripesRead), counted(s.Stripes, "stripe"))
}

func counted(count int64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(count) + " " + noun
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
