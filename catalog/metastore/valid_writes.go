package metastore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/wire"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// ValidWrites asks which transactions are committed, and then which of the table's writes those made.
// Unlike Hive, it opens no transaction and takes no lock.
func (c *client) ValidWrites(ctx context.Context, t *hivetable.Table) (*table.ValidWrites, error) {
	// The server splits the full name at a dot, and Hive 3 puts the parts into SQL as they are.
	if strings.ContainsAny(t.Schema+t.Name, `.'\`) {
		return nil, fault.New(fault.ErrUnsupported, "a metastore cannot be asked for the writes to a table with a dot, a quote or a backslash in its name")
	}
	open, _, err := ask[wire.Struct](ctx, c, getOpenTransactions())
	if err != nil {
		return nil, err
	}
	transactions, areTransactionsWhole := validIDs(open, ofOpenTransactions)
	tables, refused, err := ask[[]wire.Struct](ctx, c, getValidWriteIDs(t, transactionList(transactions)))
	if refused != nil && refused.isUnknownMethod {
		return nil, fault.New(fault.ErrUnsupported,
			"the catalog %s cannot say which writes to the transactional table %s are committed: that takes a metastore of Hive 3 or later", c.settings.Name, fullName(t))
	}
	if err != nil {
		return nil, err
	}
	if len(tables) != 1 {
		return nil, c.errIncomplete(t)
	}
	writes, areWritesWhole := validIDs(tables[0], ofValidWriteIDs)
	if !areTransactionsWhole || !areWritesWhole {
		return nil, c.errIncomplete(t)
	}
	// The server says of an unknown table that nobody has written to it.
	if writes.HighWatermark == 0 {
		_, err = c.record(ctx, t.Schema, t.Name)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrChanged, "the table %s was dropped or renamed while its writes were listed", fullName(t))
	}
	return &table.ValidWrites{Writes: writes, Transactions: transactions}, err
}

func (c *client) errIncomplete(t *hivetable.Table) error {
	return fault.New(fault.ErrStorage, "the catalog %s gave an incomplete account of the writes to %s", c.settings.Name, fullName(t))
}

func validIDs(record wire.Struct, fields idFields) (ids table.ValidIDs, isWhole bool) {
	highWatermark, hasWatermark := record[fields.highWatermark].(int64)
	uncommitted, hasList := record[fields.uncommitted].([]int64)
	// Java's BitSet starts with the lowest bit, and leaves out the zeros at its end.
	aborted := wire.Get[string](record, fields.abortedBits)
	for i, id := range uncommitted {
		if i/8 < len(aborted) && aborted[i/8]>>(i%8)&1 == 1 {
			ids.Aborted = append(ids.Aborted, id)
		} else {
			ids.Open = append(ids.Open, id)
		}
	}
	slices.Sort(ids.Open)
	slices.Sort(ids.Aborted)
	ids.HighWatermark = highWatermark
	return ids, hasWatermark && hasList
}

// transactionList is the text of Hive's ValidReadTxnList.
func transactionList(ids table.ValidIDs) string {
	firstOpen := int64(math.MaxInt64)
	if len(ids.Open) > 0 {
		firstOpen = ids.Open[0]
	}
	return fmt.Sprintf("%d:%d:%s:%s", ids.HighWatermark, firstOpen, withCommas(ids.Open), withCommas(ids.Aborted))
}

func withCommas(ids []int64) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.FormatInt(id, 10)
	}
	return strings.Join(texts, ",")
}
