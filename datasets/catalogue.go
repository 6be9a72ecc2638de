package datasets

import (
	"context"
	"fmt"
)

// loadNamed returns a city that is not a folder on this machine. A city that it has put in a
// folder is read with loadFolder, which applies the options.
func loadNamed(_ context.Context, name string, _ []Option) (*City, error) {
	return nil, fmt.Errorf("there is no folder or city named %q", name)
}
