// Package curegraph is part of cityvec.
package curegraph
