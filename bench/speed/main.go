// Speed runs cityvec and its Python peers one after the other, and prints their times and ratio.
// Run it by `make bench`, on an idle machine; RACES is a regular expression that picks rows.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
)

// race is one row. Each side returns seconds, or milliseconds a step where the name says so.
type race struct {
	name       string
	ours, peer func() float64 // peer is nil where there is only a budget to keep
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	only := flag.String("races", "", "a regular expression for the rows to run")
	folder := flag.String("write", "", "only write a synthetic city to this folder")
	regions := flag.Int("regions", 2000, "its size")
	flows := flag.Bool("flows", true, "whether it has flows, counts and targets")
	flag.Parse()
	if *folder != "" {
		writeSynthetic(*folder, *regions, *flows)
		return
	}
	scratch = must(os.MkdirTemp("", "cityvec-bench-"))
	defer os.RemoveAll(scratch)
	fmt.Printf("%-58s %9s %9s %7s %8s\n", "", "cityvec", "peer", "ratio", "peak")
	for _, r := range races() {
		if !must(regexp.MatchString(*only, r.name)) {
			continue
		}
		emptyStore()
		peakBytes = 0
		ours := r.ours()
		peak, peer, ratio := "", "", ""
		if peakBytes > 0 {
			peak = fmt.Sprintf("%.2f GB", float64(peakBytes)/1e9)
		}
		if r.peer != nil {
			theirs := r.peer()
			peer, ratio = fmt.Sprintf("%.2f", theirs), fmt.Sprintf("%.1f×", theirs/ours)
		}
		fmt.Printf("%-58s %9.2f %9s %7s %8s\n", r.name, ours, peer, ratio, peak)
	}
	if must(regexp.MatchString(*only, "Growth of regions")) {
		printGrowth("regions", 7_500, regionCosts)
	}
	if must(regexp.MatchString(*only, "Growth of circles")) {
		printGrowth("circles", 5_000, circleCosts)
	}
}
