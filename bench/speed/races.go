package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/cityvec/cityvec/baselines"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/m3g"
)

var ctx = context.Background()

// realCity is a city folder beside the checkout.
func realCity(name string) string {
	return must(filepath.Abs(filepath.Join("..", "shared", "cities", name)))
}

// synthetic writes a demo city with only the layers that the peers read, once for each size.
func synthetic(regions int, flows bool) string {
	folder := filepath.Join(scratch, fmt.Sprint("demo-", regions, flows))
	if _, err := os.Stat(folder); err != nil {
		// In a process of its own, because a child's peak memory starts at that of its parent.
		must(0, exec.Command(must(os.Executable()), "-write", folder, "-regions", fmt.Sprint(regions), fmt.Sprint("-flows=", flows)).Run())
	}
	return folder
}

func writeSynthetic(folder string, regions int, flows bool) {
	city := datasets.Demo(7, regions)
	city.Photos, city.Residences, city.Districts, city.ResidenceValues = nil, nil, nil, datasets.Table{}
	for i := range city.POIs {
		city.POIs[i].Reviews, city.POIs[i].ID = nil, ""
	}
	if !flows {
		city.Flows, city.POICounts, city.Targets = datasets.Links{}, nil, datasets.Table{}
	}
	must(0, city.Save(folder))
}

func out() string { return filepath.Join(scratch, "vectors.csv") }

func embed(folder string, flags ...string) float64 {
	return process(cityvec(append([]string{"embed", folder, "-o", out()}, flags...)...))
}

func call(method embedding.Method, folder string) float64 {
	city := must(datasets.Load(ctx, folder))
	return seconds(func() { must(method.Embed(ctx, city, 0)) })
}

func trainingCell(folder string) string {
	return fmt.Sprintf("var city = nb.Must(datasets.Load(nb.Ctx, %q))\nvar vectors = nb.Must(m3g.TrainM3G(nb.Ctx, nb.Must(m3g.BuildMultigraph(city))))", folder)
}

func races() []race {
	return slices.Concat(scaleRaces(), m3gRaces(), graphRaces(), encoderRaces(), fineTuningRaces(), probeRaces())
}

func m3gRaces() []race {
	torch := func(folder, epochs string) float64 {
		return reported(python("m3g_torch", folder, out(), "--epochs", epochs))
	}
	spectral := func(regions int) func() float64 {
		return func() float64 { return process(python("spectral", synthetic(regions, true), out())) }
	}
	chicago, cleveland := realCity("chicago"), realCity("cleveland")
	command := func(regions int) func() float64 { return func() float64 { return embed(synthetic(regions, true)) } }
	return []race{
		{"M3G paper, Chicago, command / PyTorch training", func() float64 { return embed(chicago, "--recipe", "paper") }, func() float64 { return torch(chicago, "20") }},
		{"M3G paper, Cleveland, Go call / PyTorch training", func() float64 { return call(m3g.Method(m3g.Paper()), cleveland) }, func() float64 { return torch(cleveland, "20") }},
		{"M3G default, 2,000 regions, command / spectral.py", command(2000), spectral(2000)},
		{"M3G default, 2,000 regions, command / PyTorch, 2 epochs", command(2000), func() float64 { return torch(synthetic(2000, true), "2") }},
		{"M3G default, 2,000 regions, cell / spectral.py", func() float64 { return cells("%%\nnb.Show(1)", trainingCell(synthetic(2000, true))) }, spectral(2000)},
		{"M3G default, 10,000 regions, command / spectral.py", command(10_000), spectral(10_000)},
		{"Cell that maps a trained Chicago", func() float64 {
			return cells(trainingCell(chicago), "%%\nnb.Show(plotting.Map(city, \"income\"))", "%%\nnb.Show(plotting.Map(city, vectors))")
		}, nil},
	}
}

func graphRaces() []race {
	smgcn := func() float64 { return reported(python("smgcn_torch")) }
	chicago, circles := realCity("chicago"), filepath.Join(scratch, "circles")
	return []race{
		{"SMGCN paper, Beijing size, ms a step / PyTorch", func() float64 { return benchmark("./curegraph", "SMGCN", "ms/step") }, smgcn},
		{"CureGraph default, Beijing size, run / PyTorch SMGCN", func() float64 { return benchmark("./curegraph", "DefaultRecipe/5100", "ns/op") / 1e9 },
			func() float64 { return smgcn() / 1000 * 60 * (204 / 32) }},
		{"node2vec, Chicago, Go call / PecanPy", func() float64 { return call(baselines.Node2Vec(), chicago) },
			func() float64 { return reported(python("skipgram_pecanpy", "node2vec", packed(chicago), out())) }},
		{"GAE, Chicago, Go call / PyTorch Geometric", func() float64 { return call(baselines.GAE(), chicago) },
			func() float64 { return reported(python("gae_pyg", "gae", packed(chicago), out())) }},
		{"GAT, Chicago, Go call / PyTorch Geometric", func() float64 {
			// Packing leaves the encoders in the store, so both sides train only the graph stage.
			output(exec.Command("go", "run", "./bench/pack", chicago, circles))
			peakBytes = 0
			return call(baselines.GAT(), chicago)
		}, func() float64 { return reported(python("gae_pyg", "gat", circles, out())) }},
	}
}

// packed returns a city's arrays, for peers whose environment has no GeoPandas.
func packed(folder string) string {
	path := filepath.Join(scratch, "city.npz")
	output(python("city", folder, path))
	return path
}

func probeRaces() (rows []race) {
	chicago := realCity("chicago")
	path := filepath.Join(chicago, "authors", "stage2.csv")
	census := eval.Targets("median_age", "education_years", "white_pct", "poverty_pct", "income", "employment_pct")
	for name, model := range map[string]eval.Model{"linear": eval.LeastSquares, "forest": eval.Forest} {
		rows = append(rows, race{"Probe, " + name + ", Chicago, Go call / scikit-learn", func() float64 {
			city, vectors := must(datasets.Load(ctx, chicago)), must(embedding.Load(path))
			return seconds(func() {
				must(eval.Probe(ctx, vectors, city, census, eval.Under(eval.Paper), eval.Using(model), eval.WithoutControls()))
			})
		}, func() float64 { return reported(python("probe_sklearn", chicago, path, name)) }})
	}
	return rows
}

func scaleRaces() []race {
	country := func(regions int) func() float64 {
		return func() float64 {
			folder, saved := synthetic(regions, true), filepath.Join(scratch, "country.cityvec")
			return process(cityvec("embed", folder, "-o", saved)) + process(cityvec("probe", folder, saved)) +
				process(cityvec("check", folder, "--map", filepath.Join(scratch, "map.png")))
		}
	}
	return []race{
		{"Join, 1M points in 75,000 polygons, command / GeoPandas", func() float64 { return process(cityvec("check", synthetic(75_000, false))) },
			func() float64 { return reported(python("join_geopandas", synthetic(75_000, false))) }},
		{"Scale, 7,500 regions: embed, probe and map", country(7_500), nil},
		{"Scale, 75,000 regions: embed, probe and map", country(75_000), nil},
		{"Scale, CureGraph default on 50,000 circles", func() float64 { return benchmark("./curegraph", "DefaultRecipe/50000", "ns/op") / 1e9 }, nil},
	}
}
