package datasets

import (
	"math"
	"strconv"
)

// trade is a kind of POI: how many an average region has, and which traits bring more.
type trade struct {
	category, sign string
	usual          float64
	likes          traits
}

var demoTrades = []trade{
	{"restaurant", "Kitchen", 1.8, traits{0.3, 0.6, 0.1, 0}},
	{"cafe", "Coffee", 1.0, traits{0.5, 0.4, 0.6, 0}},
	{"fast food", "Fryer", 1.0, traits{-0.8, 0.2, 0.2, -0.3}},
	{"bar", "Tavern", 0.7, traits{0, 0.6, 0.8, -0.2}},
	{"grocery", "Market", 1.2, traits{-0.3, 0.1, -0.2, 0}},
	{"boutique", "Outfitters", 0.6, traits{0.9, 0.5, 0, 0}},
	{"gym", "Fitness", 0.6, traits{0.4, 0.1, 0.7, 0.2}},
	{"park", "Gardens", 0.8, traits{0.2, -0.3, 0, 0.9}},
	{"school", "Academy", 0.7, traits{0, -0.4, 0.3, 0.4}},
	{"pharmacy", "Chemist", 0.7, traits{-0.1, 0.1, -0.9, 0}},
	{"museum", "Gallery", 0.3, traits{0.6, 0.7, -0.4, 0.2}},
	{"garage", "Motors", 0.5, traits{-0.6, -0.4, -0.2, -0.7}},
}

// demoAmenities are known only as counts per region.
var demoAmenities = []trade{
	{"bank", "", 1.5, traits{0.7, 0.5, -0.2, 0}},
	{"bus stop", "", 5, traits{-0.3, 0.4, 0, -0.1}},
	{"clinic", "", 1.5, traits{0.1, 0.1, -0.7, 0}},
	{"cycle rack", "", 2, traits{0.1, 0.3, 0.7, 0.2}},
	{"playground", "", 2, traits{0, -0.3, 0.2, 0.6}},
	{"warehouse", "", 1.5, traits{-0.5, -0.4, 0, -0.7}},
}

var (
	demoStems   = []string{"Alder", "Brook", "Cedar", "Dove", "Elm", "Fern", "Glen", "Hazel", "Iron", "Kings", "Lark", "Mill", "North", "Oak", "Pine", "Rose", "Stone"}
	demoEndings = []string{"field", "gate", "ford", "haven", "wick", "side", "bury", "mead", "ton", "dale", "hurst"}

	// Phrases, from the lowest grade to the highest.
	demoVerdicts = [][]string{
		{"Terrible experience.", "Awful and filthy.", "The worst in town.", "A horrible waste of money."},
		{"Rather disappointing.", "Slow and shabby.", "Poor value.", "Below what I expected."},
		{"Fine but ordinary.", "An average place.", "Decent enough.", "Nothing special."},
		{"A good find.", "Pleasant and clean.", "Good value.", "I enjoyed my visit."},
		{"Absolutely wonderful.", "Superb in every way.", "The best in town.", "Outstanding, I loved it."},
	}
	demoService = [][]string{
		{"The staff were rude.", "Never again.", "Avoid it."},
		{"The staff seemed bored.", "We waited too long.", "It needs work."},
		{"The service was acceptable.", "It does the job.", "I might return."},
		{"The staff were friendly.", "Quick service.", "I will come back."},
		{"The staff were delightful.", "Highly recommended.", "A real gem."},
	}
	demoCrowds   = []string{"Popular with pensioners.", "Mostly older regulars.", "Busy with families.", "Full of young professionals.", "Packed with students."}
	demoFinishes = []string{"Basic, worn", "Modest, affordable", "Comfortable", "Renovated, spacious", "Luxury, elegant"}
	demoHomes    = []string{"cottages", "terraced houses", "low flats", "apartments", "tower apartments"}
	demoSettings = []string{"beside a motorway", "on a paved street", "near a small square", "on an avenue with trees", "overlooking woods and parkland"}
)

func placeName(i int) string {
	return demoStems[i%len(demoStems)] + demoEndings[i%len(demoEndings)]
}

func (d *demo) oneOf(phrases []string) string { return phrases[d.rng.IntN(len(phrases))] }

// about picks the phrase that fits a trait, give or take.
func (d *demo) about(trait float64, phrases []string) string {
	return phrases[grade(trait+d.noise(0.5), len(phrases))]
}

func (d *demo) addPOIs() {
	d.POIs = make([]POI, 0, 14*len(d.Regions))
	for region, t := range d.traits {
		for _, kind := range demoTrades {
			for range d.count(kind.usual * math.Exp(t.dot(kind.likes))) {
				d.POIs = append(d.POIs, d.poi(region, kind))
			}
		}
		for _, kind := range demoAmenities {
			if n := d.count(kind.usual * math.Exp(t.dot(kind.likes))); n > 0 {
				d.POICounts = append(d.POICounts, Count{d.Regions[region].ID, kind.category, float64(n)})
			}
		}
	}
}

func (d *demo) poi(region int, kind trade) POI {
	t := d.traits[region]
	quality := 0.6*t.wealth + 0.2*t.green + d.noise(0.7)
	poi := POI{
		ID: "p" + strconv.Itoa(len(d.POIs)+1), Name: d.oneOf(demoStems) + " " + kind.sign,
		Point: d.plan.spot(d.rng, region), Categories: []string{kind.category},
		Rating: 1 + float64(grade(quality+0.4, 9))/2, Price: d.about(0.9*t.wealth, []string{"1", "2", "3", "4"}),
	}
	for range max(0, d.rng.IntN(9)-6) {
		stars := grade(quality+d.noise(0.7), 5)
		text := d.oneOf(demoVerdicts[stars]) + " " + d.oneOf(demoService[stars]) + " " + d.about(t.youth, demoCrowds)
		poi.Reviews = append(poi.Reviews, Review{Rating: float64(stars + 1), Text: text})
	}
	return poi
}

func (d *demo) addResidences() {
	var prices, units []float64
	for region, t := range d.traits {
		for range 2 {
			text := d.about(t.wealth, demoFinishes) + " " + d.about(t.bustle, demoHomes) + " " + d.about(t.green, demoSettings) + ". " + d.about(t.youth, demoCrowds)
			d.Residences = append(d.Residences, Residence{ID: serial("h", len(d.Residences), 2*len(d.Regions)), Point: d.plan.spot(d.rng, region), Text: text})
			prices = append(prices, round(4000*math.Exp(0.3*t.wealth+0.15*t.bustle+0.08*t.green+d.noise(0.12)), 0))
			units = append(units, math.Ceil(120*math.Exp(0.6*t.bustle+d.noise(0.3))))
		}
	}
	d.ResidenceValues = Table{d.ids(Circle), []Column{
		{Name: "price", Values: prices, Simulated: true}, {Name: "units", Values: units, Simulated: true},
	}}
}
