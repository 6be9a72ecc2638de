package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/cityvec/cityvec/internal/lists"
)

// Demo returns a synthetic coastal city with every layer, and that many regions (at least one).
// Each region has about 13 POIs, 2 residences, 4 photos and, in a large city, 130 flows. Four
// hidden traits of a region shape all its layers and all its labels, so each layer says something
// about each label. Load(ctx, "demo") is Demo(1, 300).
//
// Different seeds give cities in different places, which can be merged once they are renamed.
func Demo(seed uint64, regions int) *City {
	d := demo{rng: rand.New(rand.NewPCG(seed, 0)), City: City{Name: "demo", Synthetic: true}}
	d.plan = newPlan(d.rng, max(1, regions), -35-3*float64(seed%40))
	d.Regions, d.Districts = d.plan.regions(), d.plan.districts()
	d.drawTraits()
	d.addPOIs()
	d.addResidences()
	d.addPhotos()
	d.addFlows()
	d.addTargets()
	city, err := d.Tidy()
	if err != nil {
		panic("datasets: the demo city is faulty: " + err.Error())
	}
	city.Report = city.survey()
	return city
}

type demo struct {
	City
	rng    *rand.Rand
	plan   *plan
	traits []traits // per region
}

// traits are a region's hidden qualities, each roughly standard normal, or the weights of a sum
// of them.
type traits struct{ wealth, bustle, youth, green float64 }

func (t traits) dot(w traits) float64 {
	return t.wealth*w.wealth + t.bustle*w.bustle + t.youth*w.youth + t.green*w.green
}

// drawTraits mixes smooth fields with a part that is each region's own, which the labels of its
// neighbours cannot reveal.
func (d *demo) drawTraits() {
	wealth, bustle, youth, green := newWaves(d.rng, 14), newWaves(d.rng, 12), newWaves(d.rng, 10), newWaves(d.rng, 10)
	for _, s := range d.plan.land {
		mix := func(f waves) float64 { return 0.85*f.at(s.at) + d.noise(0.5) }
		central := 2 - 3*math.Hypot(s.at[0], s.at[1])/d.plan.radius
		d.traits = append(d.traits, traits{mix(wealth), 0.65*mix(bustle) + 0.7*central, mix(youth), mix(green) - 0.3*central})
	}
}

func (d *demo) noise(spread float64) float64 { return spread * d.rng.NormFloat64() }

// count draws a whole number with about the mean and spread of a Poisson variable.
func (d *demo) count(mean float64) int {
	if mean < 1 {
		return int(mean + d.rng.Float64())
	}
	return max(0, int(mean+d.noise(math.Sqrt(mean))+0.5))
}

// addFlows follows a gravity law, in which people also favour places like their own.
func (d *demo) addFlows() {
	const reach = 8 // lattice steps
	d.Flows.IDs = d.ids(Region)
	for from, origin := range d.plan.land {
		home := d.traits[from]
		for row := origin.row - reach; row <= origin.row+reach; row++ {
			for col := origin.col - reach; col <= origin.col+reach; col++ {
				goal := d.plan.site(col, row)
				if goal == nil || goal.region < 0 {
					continue
				}
				there := d.traits[goal.region]
				gap := traits{home.wealth - there.wealth, 0, home.youth - there.youth, home.green - there.green}
				pull := 0.5*there.bustle + 0.2*home.bustle - 0.3*gap.wealth*gap.wealth - 0.15*gap.youth*gap.youth - 0.05*gap.green*gap.green
				if goal.east != origin.east {
					pull -= 0.7
				}
				dx, dy := goal.at[0]-origin.at[0], goal.at[1]-origin.at[1]
				if trips := d.count(48 * math.Exp(pull) / (1 + dx*dx + dy*dy)); trips > 0 {
					d.Flows.add(int32(from), int32(goal.region), float64(trips))
				}
			}
		}
	}
}

func (d *demo) addTargets() {
	d.Targets.IDs = d.ids(Region)
	add := func(name string, classes []string, label func(t *traits) float64) {
		d.Targets.Columns = append(d.Targets.Columns, Column{name, lists.Each(d.traits, label), classes, true})
	}
	add("income", nil, func(t *traits) float64 { return round(52000*math.Exp(0.3*t.wealth+0.05*t.green+d.noise(0.08)), 0) })
	add("median_age", nil, func(t *traits) float64 { return round(39-4.5*t.youth-1.5*t.bustle+d.noise(1.5), 1) })
	add("education_years", nil, func(t *traits) float64 { return round(13.5+0.9*t.wealth+0.5*t.youth+0.4*t.bustle+d.noise(0.35), 2) })
	add("diabetes_pct", nil, func(t *traits) float64 {
		return round(10*math.Exp(-0.16*t.wealth-0.14*t.youth-0.1*t.green+d.noise(0.07)), 1)
	})
	add("character", []string{"downtown", "leafy", "residential"}, func(t *traits) float64 {
		switch {
		case t.bustle+d.noise(0.2) > 0.6:
			return 0
		case t.green+d.noise(0.2) > 0.3:
			return 1
		}
		return 2
	})
}

func round(v float64, decimals int) float64 {
	return float64(int64(math.Round(v*math.Pow10(decimals)))) / math.Pow10(decimals) // an integer has no -0
}

// serial returns an id for row i that sorts as rows up to n do.
func serial(letter string, i, n int) string {
	return fmt.Sprintf("%s%0*d", letter, len(strconv.Itoa(n)), i+1)
}

// grade maps a roughly standard normal value to one of n grades, from 0.
func grade(v float64, n int) int { return max(0, min(n-1, int((v+2)/4*float64(n)))) }
