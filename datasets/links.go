package datasets

// Links is a list of weighted pairs of regions, stored by column so that millions stay small.
// Record k goes from IDs[From[k]] to IDs[To[k]].
type Links struct {
	IDs      []string
	From, To []int32
	Weight   []float32
}

// Link is one record of Links.
type Link struct {
	From, To string
	Weight   float64
}

// NewLinks gathers records.
func NewLinks(records ...Link) Links {
	var links Links
	codes := map[string]int32{}
	code := func(id string) int32 {
		if _, known := codes[id]; !known {
			codes[id] = int32(len(links.IDs))
			links.IDs = append(links.IDs, id)
		}
		return codes[id]
	}
	for _, r := range records {
		links.add(code(r.From), code(r.To), r.Weight)
	}
	return links
}

func (l *Links) add(from, to int32, weight float64) {
	l.From, l.To, l.Weight = append(l.From, from), append(l.To, to), append(l.Weight, float32(weight))
}

// Len returns the number of records.
func (l Links) Len() int { return len(l.Weight) }

// Records lists the records, for editing or inspection.
func (l Links) Records() []Link {
	records := make([]Link, l.Len())
	for k := range records {
		records[k] = Link{l.IDs[l.From[k]], l.IDs[l.To[k]], float64(l.Weight[k])}
	}
	return records
}
