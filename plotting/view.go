package plotting

import (
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
)

// Display is a *Figure, a *Table or an *Explorer. A Figure has a PNG method, and the others an HTML method.
type Display interface {
	Save(path string) error
	String() string
}

// View returns the natural tables and figures for any of cityvec's results, and none, with no
// error, for a value of another type.
func View(value any) ([]Display, error) {
	switch value := value.(type) {
	case Display:
		return own(value), nil
	case *datasets.City:
		return nil, nil
	case []embedding.Curve:
		return one(Loss(value))
	case *embedding.Embedding:
		if err := checkVectors(value); err != nil {
			return nil, err
		}
		return one(Loss(value.Losses))
	}
	return nil, nil
}

// own keeps out other packages' values that happen to have the same methods.
func own(display Display) []Display {
	switch display.(type) {
	case *Figure, *Table:
		return []Display{display}
	}
	return nil
}

func one[T Display](display T, err error) ([]Display, error) {
	if err != nil {
		return nil, err
	}
	return []Display{display}, nil
}
