// Package option reads and checks settings in one way for all methods.
package option

import "fmt"

// Within returns an error unless the value lies between low and high, which NaN does not.
func Within[T int | float64](what string, value, low, high T) error {
	if low <= value && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %v, but must lie between %v and %v", what, value, low, high)
}

// Or returns the value that was set, or else the usual one.
func Or[T any](set *T, usual T) T {
	if set == nil {
		return usual
	}
	return *set
}

// Apply changes settings by each option in turn. A nil option changes nothing.
func Apply[S any, O ~func(*S)](settings *S, opts []O) {
	for _, set := range opts {
		if set != nil {
			set(settings)
		}
	}
}
