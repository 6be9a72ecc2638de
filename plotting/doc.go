// Package plotting is part of cityvec.
package plotting
