package text

import (
	"bytes"
	"context"
	"io"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// lineSyntax has a row for each line, with its bytes as they are.
type lineSyntax struct{}

func (lineSyntax) columns(d *description) []*field {
	if d.Dialect.Format != "" {
		return []*field{{name: "_col0"}} // so that it is matched by position
	}
	return []*field{{name: "value"}}
}

func (lineSyntax) commonType(string, []*field) *types.Type { return types.Of(types.Varchar) }

func (lineSyntax) newRows() rowReader { return new(lineRows) }

func (lineSyntax) describe(ctx context.Context, p *pass) error {
	return p.eachBlock(ctx, func(data []byte, isLast bool) (taken int, rows int64, err error) {
		taken, rows = bytes.LastIndexByte(data, '\n')+1, countLines(data)
		if isLast && taken < len(data) && !p.file.IsGrowing() {
			return len(data), rows + 1, nil
		}
		return taken, rows, nil
	})
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte("\n"))) }

func splitLine(data []byte, at int, isLast bool) (row span, next int, isWhole bool) {
	length := bytes.IndexByte(data[at:], '\n')
	switch {
	case length >= 0:
		return span{at, at + length}, at + length + 1, true
	case isLast && at < len(data):
		return span{at, len(data)}, len(data), true
	default:
		return span{}, at, false
	}
}

type lineRows struct{ window }

func (r *lineRows) open(source io.Reader, _ *description, size int) error {
	r.reset(source, size, splitLine)
	return nil
}

func (r *lineRows) read(v *vector.Vector, _ *field, _ int, rows []int32) (failedRow int32, err error) {
	isPlain := v.Type.Equal(types.Of(types.Varchar))
	for _, row := range rows {
		line := r.row(row)
		if len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		if isPlain {
			v.AppendBytes(line)
			continue
		}
		value, err := parseAs(string(line), v.Type)
		if err != nil {
			return row, err
		}
		v.AppendValue(value)
	}
	return 0, nil
}
