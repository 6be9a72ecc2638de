package fit

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
)

// table is ordinary dense Adam, rearranged so that a step costs only the rows that it reads. It
// differs in one point: when a step reads a row twice, v gains the two gradients' squares, not the
// square of their sum.
//
// Between two gradients m and v only decay, so a row coasts along a straight line, ever more
// slowly. The table holds where each row would come to rest, and reading it steps back along that
// line. A row's value at a step is then the same before and after that step's gradients are added,
// so they may arrive in parts.
type table struct {
	rest      *Node
	direction *Node // m/√v at the row's last gradient
	v         *Node // at the same step
	last      *Node // that step, counted from the start of the chunk
	mentions  *Node // how often an update names each row; zero between updates
}

// coasting is what each step without a gradient multiplies m/√v by.
var coasting = beta1 / math.Sqrt(beta2)

// horizon is a number of steps after which a row has stopped, to a float32's precision.
const horizon = 256

// moment is a step of the chunk, and the whole way that a direction of 1 carries a row from there on.
type moment struct{ step, ahead *Node }

func (t table) nodes() []*Node { return []*Node{t.rest, t.direction, t.v, t.last, t.mentions} }

func tableOf(nodes []*Node) table { return table{nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]} }

// age is the number of steps since each row's last gradient.
func (t table) age(rows *Node, now moment) *Node { return Sub(now.step, Gather(t.last, rows)) }

// decayed is factor to the power of the age. It stops short of denormal numbers, which are slow.
func (t table) decayed(factor float64, rows *Node, now moment) *Node {
	return Exp(MaxScalar(MulScalar(t.age(rows, now), math.Log(factor)), -30))
}

func (t table) read(rows *Node, now moment) *Node {
	return Add(Gather(t.rest, rows), Mul(Gather(t.direction, rows), Mul(t.decayed(coasting, rows, now), now.ahead)))
}

// update adds gradients, already multiplied by 1 − β₁. A scatter can only add, so the mentions of a
// row each add their own gradient and an equal share of the row's decay.
func (t table) update(rows, gradients *Node, now moment) table {
	add := func(to, changes *Node) *Node { return ScatterSum(to, rows, changes, false, false) }
	// Each change depends on all that is read of its target, or else the target would be copied.
	counted := add(t.mentions, OnesLike(rows))
	mentions := Gather(counted, rows)
	share := Reciprocal(ConvertDType(mentions, dtypes.Float32))
	next := table{mentions: add(counted, Neg(Sign(mentions)))}
	next.last = add(t.last, Mul(t.age(rows, now), share))

	v := MaxScalar(Gather(t.v, rows), leastSquare)
	squares := MulScalar(Square(gradients), (1-beta2)/((1-beta1)*(1-beta1)))
	next.v = add(t.v, Add(squares, Mul(v, Mul(MinusOne(t.decayed(beta2, rows, now)), share))))
	// Rounding can lose a small square beside a large decay.
	root := Sqrt(Max(Gather(next.v, rows), AddScalar(squares, leastSquare)))

	direction := Mul(Gather(t.direction, rows), share)
	m := Add(Mul(Mul(direction, Sqrt(v)), t.decayed(beta1, rows, now)), gradients)
	turn := Sub(Div(m, root), direction)
	next.direction = add(t.direction, turn)
	next.rest = add(t.rest, Mul(Sub(Mul(direction, MinusOne(t.decayed(coasting, rows, now))), turn), now.ahead))
	return next
}
