package main

import (
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/baselines"
	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/m3g"
)

const methodNames = "m3g, curegraph, urban2vec, gae, line, node2vec, gat, mvgjr or musecl"

var baselineMethods = map[string]func(...baselines.Option) embedding.Method{
	"urban2vec": baselines.Urban2Vec, "gae": baselines.GAE, "line": baselines.LINE, "node2vec": baselines.Node2Vec,
	"gat": baselines.GAT, "mvgjr": baselines.MVGJR, "musecl": baselines.MuseCL,
}

// choose returns the method that the flags describe, and the level of its vectors.
func (f embedFlags) choose(city *datasets.City) (embedding.Method, datasets.Level, error) {
	if f.recipe != "default" && f.recipe != "paper" {
		return nil, "", fmt.Errorf("--recipe is %q: give paper or default", f.recipe)
	}
	switch f.method {
	case "m3g":
		method, err := f.m3g()
		return method, datasets.Region, err
	case "curegraph":
		return curegraph.Method(sharedOptions(f, curegraph.Paper, curegraph.Epochs, curegraph.Width)...), datasets.Circle, f.refuse("edges", "start")
	}
	if baselineMethods[f.method] == nil {
		return nil, "", fmt.Errorf("--method is %q: give %s", f.method, methodNames)
	}
	return f.baseline(city)
}

// baseline trains on circles when asked to or when it must, and otherwise on regions.
func (f embedFlags) baseline(city *datasets.City) (embedding.Method, datasets.Level, error) {
	options, level, ignored := sharedOptions(f, baselines.Paper, baselines.Epochs, baselines.Width), datasets.Region, []string{"start"}
	if f.level == string(datasets.Circle) || f.method == "gat" || len(city.Regions) == 0 {
		options, level = append(options, baselines.OnCircles()), datasets.Circle
	}
	if !slices.Contains([]string{"gae", "line", "node2vec"}, f.method) {
		ignored = append(ignored, "edges")
	} else if f.given("edges") {
		options = append(options, baselines.Edges(f.edges...))
	}
	return baselineMethods[f.method](options...), level, f.refuse(ignored...)
}

func (f embedFlags) m3g() (embedding.Method, error) {
	options := sharedOptions(f, m3g.Paper, m3g.Epochs, m3g.Width)
	if f.given("edges") {
		options = append(options, m3g.Edges(f.edges...))
	}
	if f.given("start") {
		start, err := embedding.Load(f.start)
		if err != nil {
			return nil, err
		}
		options = append(options, m3g.Start(start))
	}
	return m3g.Method(options...), nil
}

func sharedOptions[Option any](f embedFlags, paper func() Option, epochs, width func(int) Option) (options []Option) {
	if f.recipe == "paper" {
		options = append(options, paper())
	}
	if f.given("epochs") {
		options = append(options, epochs(f.epochs))
	}
	if f.given("width") {
		options = append(options, width(f.width))
	}
	return options
}

// refuse returns an error if any of the flags, which the method would ignore, was given.
func (f embedFlags) refuse(flags ...string) error {
	for _, flag := range flags {
		if f.given(flag) {
			return fmt.Errorf("--%s has no effect on --method %s; leave it out", flag, f.method)
		}
	}
	return nil
}
