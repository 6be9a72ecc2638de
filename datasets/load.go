package datasets

import (
	"context"
	"fmt"
)

// Load reads a city.
func Load(ctx context.Context, nameOrFolder string) (*City, error) {
	if nameOrFolder == "demo" {
		return Demo(1, 300), ctx.Err()
	}
	return nil, fmt.Errorf("there is no city named %q", nameOrFolder)
}
