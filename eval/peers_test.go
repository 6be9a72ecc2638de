package eval_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/npy"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

// judge runs Python and returns the numbers that it prints.
func judge(t *testing.T, args ...string) (numbers []float64) {
	command := exec.Command(testkit.Python(t, "pandas", "sklearn"), append([]string{"-B"}, args...)...)
	command.Stderr = os.Stderr
	for _, field := range strings.FieldsFunc(string(must(command.Output())), func(r rune) bool { return strings.ContainsRune("[] \n", r) }) {
		numbers = append(numbers, must(strconv.ParseFloat(field, 64)))
	}
	return numbers
}

func saved(t *testing.T, vectors *embedding.Embedding) string {
	path := filepath.Join(t.TempDir(), "vectors.csv")
	if err := vectors.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBenchmarkAgreesWithItsReference(t *testing.T) {
	mirror := testkit.Shared(t, "mirror")
	t.Setenv("CITYVEC_MIRROR", mirror)
	args, got, mean := []string{testkit.Root("bench", "benchmark.py")}, []float64{}, 0.0
	for _, name := range []string{"NY", "Chi", "SF"} {
		read := func(file string) []float64 {
			return must(npy.Read(must(filepath.Glob(filepath.Join(mirror, "MiRuacle24/HAFusion/*/data_"+name, file+".npy")))[0])).Values
		}
		city := &datasets.City{Name: name}
		for _, task := range []string{"check", "crime", "serviceCall"} {
			city.Targets.Columns = append(city.Targets.Columns, datasets.Column{Name: task, Values: read(task + "_counts")})
		}
		regions, pois := len(city.Targets.Columns[0].Values), read("poi_dist")
		x := matrix.NewDense(regions, len(pois)/regions)
		for i, count := range pois {
			x.Values[i] = float32(math.Sqrt(count))
		}
		for i := range regions {
			city.Regions, city.Targets.IDs = append(city.Regions, datasets.Area{ID: fmt.Sprint(i)}), append(city.Targets.IDs, fmt.Sprint(i))
		}
		vectors := must(embedding.New(datasets.Region, city.Targets.IDs, x))
		for _, score := range must(eval.Benchmark(t.Context(), vectors, city)).Sheets[0].Rows[0].Targets {
			got, mean = append(got, score.Value(eval.R2)), mean+score.Value(eval.R2)/9
		}
		args = append(args, saved(t, vectors))
	}
	testkit.Close(t, "R²", append(got, mean), judge(t, args...), 0.0006)

	city, vectors := grid(8, 1)
	_, err := eval.Benchmark(t.Context(), vectors, city)
	refused(t, err, "none of the benchmark's cities")
}

func TestForestScoresAsScikitLearnsDoes(t *testing.T) {
	const script = `
import sys, pandas as pd
from sklearn import decomposition, ensemble, metrics, model_selection, pipeline, preprocessing
x, y = (pd.read_csv(path, index_col="id") for path in sys.argv[1:])
model = pipeline.make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(), ensemble.RandomForestRegressor(random_state=0))
folds = model_selection.KFold(5, shuffle=True, random_state=0)
print(metrics.r2_score(y, model_selection.cross_val_predict(model, x, y.values.ravel(), cv=folds)))`
	city, vectors := grid(18, 1)
	y := matrix.NewDense(vectors.Rows, 1)
	for i, linear := range city.Targets.Columns[0].Values {
		y.Values[i] = float32(linear) + vectors.Row(i)[2]*vectors.Row(i)[2]
		city.Targets.Columns[0].Values[i] = float64(y.Values[i])
	}
	scores := must(eval.Probe(t.Context(), vectors, city, eval.Targets("linear"), eval.Under(eval.Ridge), eval.Using(eval.Forest)))
	want := judge(t, "-c", script, saved(t, vectors), saved(t, must(embedding.New(datasets.Region, vectors.IDs, y))))[0]
	within(t, "R²", scores.R2(eval.Ridge), want-0.02, want+0.02)
}
