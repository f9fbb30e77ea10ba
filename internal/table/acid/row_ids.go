package acid

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/table"
)

// idsOf returns the IDs of some rows of a described data file.
func (d *fileDeletes) idsOf(ctx context.Context, rows table.StripeRows) (_ []rowID, err error) {
	if !hasEvents(d.file.Schema) {
		return d.impliedIDs(ctx, rows)
	}
	columns := make([][]int64, eventNumber+1)
	for at := eventWrite; at <= eventNumber; at++ {
		columns[at], err = d.readEventColumn(rows, at)
		if err != nil {
			return nil, err
		}
	}
	ids := make([]rowID, rows.To-rows.From)
	for row := range ids {
		ids[row] = rowIDAt(columns, row)
	}
	return ids, nil
}

func (d *fileDeletes) readEventColumn(rows table.StripeRows, at int) ([]int64, error) {
	values, err := rows.Read(d.file.Schema.Root.Children[at])
	if err != nil {
		return nil, err
	}
	return eventIntegers(values)
}

// impliedIDs returns the IDs that Hive gives to bare rows: they are of their folder's write, which is 0 for originals.
func (d *fileDeletes) impliedIDs(ctx context.Context, rows table.StripeRows) ([]rowID, error) {
	if d.bucket.number == unknownBucket {
		return nil, refusal(d.bucket.table.PathOf(d.file), "this file's name gives no bucket, so the deletes of its Hive ACID table cannot be matched with its rows")
	}
	first, err := d.previous.endNumber(ctx)
	if err != nil {
		return nil, err
	}
	first += rows.Before + rows.From
	bucket := packBucket(d.bucket.number, max(d.folder.statement, 0))
	ids := make([]rowID, rows.To-rows.From)
	for row := range ids {
		ids[row] = rowID{d.folder.first, bucket, first + int64(row)}
	}
	return ids, nil
}

// endNumber returns the number of rows in a file, which may be nil, and in the previous ones.
func (d *fileDeletes) endNumber(ctx context.Context) (int64, error) {
	if d == nil {
		return 0, nil
	}
	return d.end.get(func() (int64, error) {
		before, err := d.previous.endNumber(ctx)
		if err != nil {
			return 0, err
		}
		if d.file.Schema != nil {
			return before + d.file.Rows(), nil
		}
		tail, err := d.bucket.reader.Tail(ctx, d.bucket.table, d.file)
		if err != nil {
			return 0, err
		}
		return before + table.Layout{Stripes: tail.Stripes}.Rows(), nil
	})
}

// sortedRows are some rows of a stripe, at least one, in the order of their IDs.
type sortedRows struct {
	rows                    []placedRow
	leastBucket, mostBucket int64
	leastNumber, mostNumber int64
}

type placedRow struct {
	id       rowID
	position int64
}

func newSortedRows(ids []rowID, firstPosition int64) sortedRows {
	s := sortedRows{rows: make([]placedRow, len(ids))}
	s.leastBucket, s.mostBucket = ids[0].bucket, ids[0].bucket
	s.leastNumber, s.mostNumber = ids[0].number, ids[0].number
	for i, id := range ids {
		s.rows[i] = placedRow{id, firstPosition + int64(i)}
		s.leastBucket = min(s.leastBucket, id.bucket)
		s.mostBucket = max(s.mostBucket, id.bucket)
		s.leastNumber = min(s.leastNumber, id.number)
		s.mostNumber = max(s.mostNumber, id.number)
	}
	slices.SortFunc(s.rows, func(a, b placedRow) int { return compareRowIDs(a.id, b.id) })
	return s
}

func (s sortedRows) mayBeIn(stripe *deleteStripe) bool {
	first, last := s.rows[0].id, s.rows[len(s.rows)-1].id
	mayBeUnpacked := mayHold(stripe.buckets, 0, bucketVersion1-1)
	mayHaveBucket := mayBeUnpacked || mayHold(stripe.buckets, s.leastBucket, s.mostBucket)
	return mayHaveBucket && mayHold(stripe.writes, first.write, last.write) && mayHold(stripe.numbers, s.leastNumber, s.mostNumber)
}

// appendNamed appends the positions of the rows that have one of some IDs, which are in order.
func (s sortedRows) appendNamed(positions []int64, ids []rowID) []int64 {
	rows := s.rows
	start, _ := slices.BinarySearchFunc(ids, rows[0].id, compareRowIDs)
	for _, id := range ids[start:] {
		at, _ := slices.BinarySearchFunc(rows, id, func(row placedRow, id rowID) int { return compareRowIDs(row.id, id) })
		for rows = rows[at:]; len(rows) > 0 && rows[0].id == id; rows = rows[1:] {
			positions = append(positions, rows[0].position)
		}
		if len(rows) == 0 {
			break
		}
	}
	return positions
}
