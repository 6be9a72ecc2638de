package stats

import (
	"math/bits"

	"gonum.org/v1/gonum/stat/combin"
)

// Shapley returns each player's exact value. worth holds the worth of all 2ⁿ coalitions, where
// bit p of an index says whether player p takes part.
func Shapley(worth []float64) []float64 {
	players := bits.Len(uint(len(worth))) - 1
	values := make([]float64, players)
	for coalition := range len(worth) - 1 {
		weight := 1 / float64(players*combin.Binomial(players-1, bits.OnesCount(uint(coalition))))
		for p := range players {
			values[p] += weight * (worth[coalition|1<<p] - worth[coalition])
		}
	}
	return values
}
