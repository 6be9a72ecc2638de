// Package encoders is part of cityvec.
package encoders
