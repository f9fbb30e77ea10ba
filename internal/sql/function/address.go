package function

import (
	"net/netip"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

var anAddress = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.IPAddress }, Null: types.Of(types.IPAddress)}

// bindNetworkContains has a name of its own, since what planning knows of contains holds only for arrays.
func bindNetworkContains(c *expr.Call) (*expr.Expr, error) {
	call := &expr.Call{Name: "network_contains", Args: c.Args, Span: c.Span}
	return expr.ReturnsCompiled(call, boolean, 0, parseNetwork, func(network netip.Prefix) expr.RowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.AppendInt(types.Bool(network.Contains(args[1].Wides[i].Address())))
			return nil
		}
	})
}

func parseNetwork(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	switch {
	case err != nil:
		return network, fault.New(fault.ErrValue, "'%s' is not a network, which is like 10.0.0.0/8", fault.Shorten(text))
	case network != network.Masked():
		return network, fault.New(fault.ErrValue, "'%s' has bits set past its prefix; the network is %s", text, network.Masked())
	case network.Addr().Is4In6():
		const before = 96
		return netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-before), nil
	default:
		return network, nil
	}
}
