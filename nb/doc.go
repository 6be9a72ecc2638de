// Package nb is part of cityvec.
package nb
