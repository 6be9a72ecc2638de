// Package eval is part of cityvec.
package eval
