// Package m3g is part of cityvec.
package m3g
