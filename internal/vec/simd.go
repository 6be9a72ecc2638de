//go:build goexperiment.simd

package vec

import "simd"

// The loops cut out each piece with all three bounds, which halves their instructions.

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) float64 {
	var even, odd simd.Float64s
	n, i := even.Len(), 0
	for ; i+2*n <= len(x); i += 2 * n {
		x, y := x[i:i+2*n:i+2*n], y[i:i+2*n:i+2*n]
		even = simd.LoadFloat64s(x).MulAdd(simd.LoadFloat64s(y), even)
		odd = simd.LoadFloat64s(x[n:]).MulAdd(simd.LoadFloat64s(y[n:]), odd)
	}
	var lanes [32]float64
	even.Add(odd).Store(lanes[:])
	sum := dot(x[i:], y[i:])
	for _, lane := range lanes[:n] {
		sum += lane
	}
	return sum
}

// AddScaled adds a·x to y.
func AddScaled(y []float64, a float64, x []float64) {
	factor := simd.BroadcastFloat64s(a)
	n, i := factor.Len(), 0
	for ; i+n <= len(y); i += n {
		x, y := x[i:i+n:i+n], y[i:i+n:i+n]
		simd.LoadFloat64s(x).MulAdd(factor, simd.LoadFloat64s(y)).Store(y)
	}
	addScaled(y[i:], a, x[i:])
}

// Rotate replaces x and y by c·x − s·y and s·x + c·y.
func Rotate(x, y []float64, c, s float64) {
	cos, sin, minusSin := simd.BroadcastFloat64s(c), simd.BroadcastFloat64s(s), simd.BroadcastFloat64s(-s)
	n, i := cos.Len(), 0
	for ; i+n <= len(x); i += n {
		x, y := x[i:i+n:i+n], y[i:i+n:i+n]
		a, b := simd.LoadFloat64s(x), simd.LoadFloat64s(y)
		a.MulAdd(cos, b.Mul(minusSin)).Store(x)
		a.MulAdd(sin, b.Mul(cos)).Store(y)
	}
	rotate(x[i:], y[i:], c, s)
}

// AddRows adds the weighted rows of table, each as wide as sum, to sum.
func AddRows(sum, table []float32, rows []int32, weights []float32) {
	var zero simd.Float32s
	n, width, i := zero.Len(), len(sum), 0
	for ; i+4*n <= width; i += 4 * n { // four running sums stay in registers
		a, b, c, d := simd.LoadFloat32s(sum[i:]), simd.LoadFloat32s(sum[i+n:]), simd.LoadFloat32s(sum[i+2*n:]), simd.LoadFloat32s(sum[i+3*n:])
		for k, row := range rows {
			at := int(row)*width + i
			w, x := simd.BroadcastFloat32s(weights[k]), table[at:at+4*n:at+4*n]
			a, b = simd.LoadFloat32s(x).MulAdd(w, a), simd.LoadFloat32s(x[n:]).MulAdd(w, b)
			c, d = simd.LoadFloat32s(x[2*n:]).MulAdd(w, c), simd.LoadFloat32s(x[3*n:]).MulAdd(w, d)
		}
		a.Store(sum[i:])
		b.Store(sum[i+n:])
		c.Store(sum[i+2*n:])
		d.Store(sum[i+3*n:])
	}
	for ; i+n <= width; i += n {
		a := simd.LoadFloat32s(sum[i:])
		for k, row := range rows {
			a = simd.LoadFloat32s(table[int(row)*width+i:]).MulAdd(simd.BroadcastFloat32s(weights[k]), a)
		}
		a.Store(sum[i:])
	}
	addRows(sum, table, rows, weights, i)
}
