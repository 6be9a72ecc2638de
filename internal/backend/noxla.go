//go:build !cgo

package backend

import (
	"errors"

	"github.com/gomlx/compute"
)

const xlaLinked = false

func openXLA(string) (compute.Backend, error) {
	return nil, errors.New("this program was built without cgo, which XLA needs")
}
