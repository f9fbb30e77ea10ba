package metastore

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// listsOfValues returns, for each key, the term of a query that lists its values in a dialect.
// It returns nil if a key has none, or if they make more than a batch of partitions.
func listsOfValues(language hivetable.Dialect, query table.PartitionQuery) (lists []*prune.Predicate) {
	if query.Condition == nil {
		return nil
	}
	terms := []*prune.Predicate{query.Condition}
	if query.Condition.Op == prune.And {
		terms = query.Condition.Terms
	}
	combinations := 1
	for key := range query.Keys {
		at := slices.IndexFunc(terms, func(term *prune.Predicate) bool { return term.Op == prune.In && term.Column == key })
		if at < 0 {
			return nil
		}
		combinations *= len(terms[at].Values)
		if combinations > partitionsInBatch || filterOf(language, query, terms[at]) == "" {
			return nil
		}
		lists = append(lists, terms[at])
	}
	return lists
}

func filterOf(language hivetable.Dialect, query table.PartitionQuery, term *prune.Predicate) string {
	return language.Filter(table.PartitionQuery{Keys: query.Keys, Condition: term})
}

// fixesEveryKey is true if a filter lists the values of each key, and those make no more than a batch of partitions.
func fixesEveryKey(language hivetable.Dialect, query table.PartitionQuery, filter string) bool {
	lists := listsOfValues(language, query)
	isLeftOut := func(list *prune.Predicate) bool { return !strings.Contains(filter, filterOf(language, query, list)) }
	return lists != nil && !slices.ContainsFunc(lists, isLeftOut)
}

// onlyPartition returns the values of the one partition that a query can want, or nil if there may be others.
// Only text has a single spelling: the partition of the number 1 may be named k=01.
func onlyPartition(t *hivetable.Table, query table.PartitionQuery) (values []string) {
	isInPlace := func(recorded hivetable.Column, key types.Field) bool {
		return strings.EqualFold(recorded.Name, key.Name)
	}
	if !slices.EqualFunc(t.Keys, query.Keys, isInPlace) {
		return nil
	}
	for _, list := range listsOfValues(dialect(t, byText), query) {
		if len(list.Values) != 1 {
			return nil
		}
		values = append(values, list.Values[0].Text)
	}
	return values
}
