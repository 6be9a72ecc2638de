package curegraph

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// model is all that training fitted, by name. An Embedding saves only matrices, so a text is held
// as a row of its bytes.
type model map[string]matrix.Dense

const (
	settingsName = "settings"
	cityName     = "city"
)

func textRow(text string) matrix.Dense {
	row := matrix.NewDense(1, len(text)+1) // a last zero keeps it from being empty
	for i := range len(text) {
		row.Values[i] = float32(text[i])
	}
	return row
}

func (m model) text(name string) string {
	values := m[name].Values
	text := make([]byte, max(0, len(values)-1))
	for i := range text {
		text[i] = byte(values[i])
	}
	return string(text)
}

// under returns the weights whose names begin with part and a slash, without that beginning.
func under[T any](part string, weights map[string]T) map[string]T {
	own := map[string]T{}
	for name, value := range weights {
		if rest, found := strings.CutPrefix(name, part+"/"); found {
			own[rest] = value
		}
	}
	return own
}

func settingsOf(trained *embedding.Embedding) (s settings, err error) {
	if trained == nil || len(trained.Weights[settingsName].Values) == 0 {
		return s, errors.New("these vectors hold no CureGraph model; pass the result of TrainCureGraph itself, or load it from a .cityvec file")
	}
	if err := json.Unmarshal([]byte(model(trained.Weights).text(settingsName)), &s.choices); err != nil {
		return s, fmt.Errorf("the model's settings are damaged: %w", err)
	}
	return s, s.check()
}

func (r *run) keepSettings() error {
	encoded, err := json.Marshal(r.choices)
	r.keepText(settingsName, string(encoded))
	r.keepText(cityName, r.city.Name)
	return err
}

// keep fits a value to the city and adds it to the model or, when a model is being applied,
// returns the value that it has.
func (r *run) keep(name string, fitted func() matrix.Dense) matrix.Dense {
	if _, found := r.weights[name]; !found && r.applying {
		panic(fmt.Sprintf("the model has no %q; it must come from TrainCureGraph in this version of cityvec", name))
	} else if !found {
		r.weights[name] = fitted()
	}
	return r.weights[name]
}

func (r *run) keepText(name, text string) string {
	r.keep(name, func() matrix.Dense { return textRow(text) })
	return r.weights.text(name)
}

// uses reports whether the model has a part, which it does if the city that trained it had the data.
func (r *run) uses(ctx context.Context, part string, cityHas bool) bool {
	used := r.keepText("uses "+part, fmt.Sprint(cityHas)) == "true"
	if cityHas && !used {
		r.book.Note(ctx, "the model was trained without %s, so it ignores this city's", part)
	}
	return used
}

// learn trains one stage and adds its weights to the model or, when a model is being applied,
// returns the weights that it has. The stage is stored under key, unless that is empty.
func (r *run) learn(ctx context.Context, stage string, key store.Key, problem func() (fit.Problem, error)) (model, error) {
	if r.applying {
		weights := under(stage, r.weights)
		if len(weights) == 0 {
			return nil, fmt.Errorf("the model has no trained %s stage; pass the result of TrainCureGraph", stage)
		}
		return weights, nil
	}
	train := func() (fit.Result, error) {
		p, err := problem()
		if err != nil {
			return fit.Result{}, err
		}
		draft := r.book // the curve is kept below, where a stored stage's is too
		return draft.Train(ctx, stage, key, p)
	}
	if key != "" {
		unstored := train
		train = func() (fit.Result, error) { return store.Memo(ctx, key, unstored) }
	}
	result, err := train()
	for name, value := range result.Weights {
		r.weights[stage+"/"+name] = value
	}
	r.book.KeepCurve(stage, result.Losses)
	return result.Weights, err
}
