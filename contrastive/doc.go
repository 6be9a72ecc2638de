// Package contrastive is part of cityvec.
package contrastive
