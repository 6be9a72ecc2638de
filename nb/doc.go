// Package nb makes notebook cells pleasant. On the "Go (cityvec)" kernel it needs no import:
//
//	var city = nb.Must(datasets.Load(nb.Ctx, "demo"))
//	var graph = nb.Must(m3g.BuildMultigraph(city))
//	var vectors = nb.Must(m3g.TrainM3G(nb.Ctx, graph))
//	%%
//	nb.Show(nb.Must(eval.Probe(nb.Ctx, vectors, city)))
//
// Every cell is a new process, which evaluates all earlier globals again. That is quick, because
// slow calls keep their results in the run store. Outside a notebook, the same calls write text.
package nb
