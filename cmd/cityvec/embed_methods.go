package main

import (
	"fmt"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/m3g"
)

const methodNames = "m3g or curegraph"

// choose returns the method that the flags describe, and the level of its vectors.
func (f embedFlags) choose(*datasets.City) (embedding.Method, datasets.Level, error) {
	if f.recipe != "default" && f.recipe != "paper" {
		return nil, "", fmt.Errorf("--recipe is %q: give paper or default", f.recipe)
	}
	switch f.method {
	case "m3g":
		method, err := f.m3g()
		return method, datasets.Region, err
	case "curegraph":
		return curegraph.Method(recipeAndEpochs(f, curegraph.Paper, curegraph.Epochs)...), datasets.Circle, f.refuse("edges", "start")
	}
	return nil, "", fmt.Errorf("--method is %q: give %s", f.method, methodNames)
}

func (f embedFlags) m3g() (embedding.Method, error) {
	options := recipeAndEpochs(f, m3g.Paper, m3g.Epochs)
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

func recipeAndEpochs[Option any](f embedFlags, paper func() Option, epochs func(int) Option) (options []Option) {
	if f.recipe == "paper" {
		options = append(options, paper())
	}
	if f.given("epochs") {
		options = append(options, epochs(f.epochs))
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
