package fit

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
)

// Repeat passes the state through body so many times, as one loop on the device.
func Repeat(times *Node, state []*Node, body func(i *Node, state []*Node) []*Node) []*Node {
	loop := append([]*Node{ZerosLike(times)}, state...)
	closure := func(body func([]*Node) []*Node) *Function {
		return NewClosure(times.Graph(), func(g *Graph) []*Node {
			parameters := make([]*Node, len(loop))
			for i, node := range loop {
				parameters[i] = Parameter(g, fmt.Sprint("state", i), node.Shape())
			}
			return body(parameters)
		})
	}
	unfinished := closure(func(loop []*Node) []*Node { return []*Node{LessThan(loop[0], times)} })
	next := closure(func(loop []*Node) []*Node { return append([]*Node{AddScalar(loop[0], 1)}, body(loop[0], loop[1:])...) })
	return While(unfinished, next, loop...)[1:]
}
