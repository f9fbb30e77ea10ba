// Package plan turns a query into a tree of nodes. It lists tables, and runs nothing.
//
// Binding (bind_*.go) resolves names and types, and turns each subquery into a join or a prerequisite,
// whose result the caller supplies. Named rules (rules.go) then rewrite the tree. Last, FollowKeys says which
// side of each join runs first, and which scans its keys prune. Only that step knows of indexes, and it
// changes neither the rows nor their order.
//
// Each column has a number that is unique in its statement, and expressions name it by that. So a rule can
// move an expression without renumbering it. Only the exported fields of a Scan use positions.
package plan
