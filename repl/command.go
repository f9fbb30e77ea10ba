package repl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/output"
)

const help = `Statements end with ";" and may span lines.

  SHOW SCHEMAS;   USE schema;   SHOW TABLES;   DESCRIBE table;   SHOW FUNCTIONS;
  SELECT * FROM table WHERE id = 123;
  SELECT count(*) FROM 'some/file.orc';   -- or .parquet, .csv, a folder
  CREATE INDEX by_id ON table (id);
  FIND 'value';   CREATE INDEXES USING token;
  SHOW INDEX;   UPDATE INDEX by_id;   DROP INDEX by_id;
  EXPLAIN SELECT * FROM table WHERE id = 123;

Commands
  format NAME    show rows as auto, table, vertical, tsv, csv, csv-raw or jsonl
  output FILE    write the next statement's rows to a .csv, .tsv, .jsonl or
                 .parquet file; output --force FILE replaces one
  help           show this text
  exit, quit     leave; so does Ctrl-D

Keys
  Tab            complete a keyword, table, column, field, function, index or path
  Up, Down       walk through the history; Ctrl-R searches it
  Ctrl-C         cancel the running statement, or drop the one being typed`

// outcome is what follows a line.
type outcome int

const (
	notCommand outcome = iota
	stay
	leave
)

// command runs text if it is one of the REPL's own commands, which need no semicolon.
func (s *session) command(text string) outcome {
	switch words := commandWords(text); {
	case isExit(text):
		return leave
	case len(words) == 1 && slices.Contains([]string{"help", "?", `\?`, `\h`}, words[0]):
		s.console.Print(help)
	case len(words) == 1 && words[0] == "format":
		s.console.Print(string(s.console.Format))
	case len(words) == 2 && words[0] == "format":
		s.setFormat(words[1])
	default:
		return notCommand
	}
	return stay
}

func (s *session) setFormat(name string) {
	format, err := output.ParseFormat(name)
	switch {
	case err != nil:
		s.console.Error(err)
	case format == output.Parquet && s.console.StdoutIsTerminal:
		s.console.Error(fmt.Errorf("%w with output FILE.parquet", output.ErrParquetOnTerminal))
	default:
		s.console.Format = format
	}
}

func isExit(text string) bool {
	words := commandWords(text)
	return len(words) == 1 && slices.Contains([]string{"exit", "quit", `\q`}, words[0])
}

func commandWords(text string) []string {
	return strings.Fields(strings.ToLower(strings.TrimRight(text, "; \t")))
}
