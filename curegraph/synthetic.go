package curegraph

// Synthetic reports whether the circles lie in a made-up city, which every table of them must say.
func (c *Circles) Synthetic() bool { return c.city != nil && c.city.Synthetic }
