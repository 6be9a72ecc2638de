package nb_test

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/nb"
	"github.com/cityvec/cityvec/plotting"
)

func ExampleMust() {
	city := nb.Must(datasets.Load(nb.Ctx, "demo"))
	fmt.Println(city.Synthetic)
	// Output: true
}

func ExampleCheck() {
	var seeds []int
	nb.Check(json.Unmarshal([]byte("[1, 2]"), &seeds))
	fmt.Println(seeds)
	// Output: [1 2]
}

func ExampleShow() {
	line := []plotting.Series{{Values: []float64{0.4, 0.6}}}
	nb.Show(plotting.Lines([]float64{1, 2}, line, plotting.Title("R² by epoch")))
	nb.Show("two values", nb.Must(strconv.Atoi("2")))
	// Output:
	// Figure: R² by epoch.
	// two values
	// 2
}

func ExampleSized() {
	fmt.Println(nb.Sized(20, 2), "epochs")
	// Output: 20 epochs
}
