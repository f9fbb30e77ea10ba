package parse

// walker visits a query and its subqueries. A query that WITH names is walked where it is written, and not where it is read.
type walker struct {
	onExpr  func(*Expr)
	onTable func(*Table)
}

// Walk calls visit for each expression in a query and in its subqueries.
func (s *Select) Walk(visit func(*Expr)) { walker{visit, func(*Table) {}}.query(s) }

// Tables returns each name and location in the FROM of a query and of its subqueries.
func (s *Select) Tables() (tables []*Table) {
	walker{func(*Expr) {}, func(t *Table) { tables = append(tables, t) }}.query(s)
	return tables
}

func (w walker) query(s *Select) {
	if s == nil {
		return
	}
	for _, common := range s.With {
		w.query(common.Query)
		w.query(common.Step)
	}
	for _, item := range s.Items {
		w.exprs(item.Expr)
	}
	w.relation(s.From)
	w.exprs(s.Where)
	w.exprs(s.GroupBy...)
	w.exprs(s.Having, s.Qualify)
	w.exprs(s.DistinctOn...)
	for _, order := range s.OrderBy {
		w.exprs(order.Expr)
	}
}

func (w walker) exprs(exprs ...*Expr) {
	for _, e := range exprs {
		e.Walk(func(part *Expr) {
			w.onExpr(part)
			w.query(part.Query)
		})
	}
}

func (w walker) relation(relation Relation) {
	switch r := relation.(type) {
	case *Table:
		w.onTable(r)
		if r.AsOf != nil {
			w.exprs(r.AsOf.Value)
		}
	case *Select:
		w.query(r)
	case *Lateral:
		w.query(r.Query)
	case *Aliased:
		w.relation(r.Relation)
	case *Sampled:
		w.relation(r.Relation)
	case *Join:
		w.relation(r.Left)
		w.relation(r.Right)
		w.exprs(r.On)
	case *SetOperation:
		for _, query := range r.Queries {
			w.query(query)
		}
	case *Values:
		for _, rows := range r.Rows {
			w.exprs(rows.Exprs...)
		}
	case *Unnest:
		w.exprs(r.Args...)
	}
}
