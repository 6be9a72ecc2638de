// Package baselines is part of cityvec.
package baselines
