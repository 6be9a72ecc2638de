package datasets

import (
	"math"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

func (s *sheet) residences() (homes []Residence, values Table) {
	if !s.open(byLonLat, byShape) {
		return nil, values
	}
	id, place, text := s.idColumn(roleOwnID), s.placer(), s.column(roleText)
	features, labels := s.numberedFeatures(), s.labels(false)
	for seen := map[string]int{}; s.next(); {
		if at, placed := place.point(); placed {
			homes = table.Append(s.rows, homes, Residence{s.newID(id, seen), at, s.rows.Text(text), features.read()})
			labels.read()
		}
	}
	if values.Columns = labels.columns(); len(values.Columns) > 0 {
		values.IDs = lists.Each(homes, residenceID)
	}
	return homes, values
}

func (s *sheet) readPOIs() (pois []POI) {
	if !s.open(byLonLat, byShape) {
		return nil
	}
	place, id, name := s.placer(), s.column(roleOwnID), s.column(roleName)
	categories, rating, price := s.categories(), s.column(roleRating), s.column(rolePrice)
	if categories.column < 0 {
		s.note("it has no category column")
	}
	for seen := map[string]int{}; s.next(); {
		at, placed := place.point()
		if !placed {
			continue
		}
		poi := POI{ID: s.optionalID(id), Name: s.rows.Text(name), Point: at, Categories: categories.read(), Price: table.CleanID(s.rows.Text(price))}
		poi.Rating = s.rating(rating)
		s.rows.Fail(rating, checkAmount("rating", poi.Rating))
		if poi.ID != "" {
			s.once(id, poi.ID, seen)
		}
		pois = table.Append(s.rows, pois, poi)
	}
	return pois
}

func (s *sheet) optionalID(column int) string {
	if column != byID && s.rows.Text(column) == "" {
		return ""
	}
	return s.id(column)
}

func (s *sheet) rating(column int) float64 {
	if rating := s.rows.Number(column); !math.IsNaN(rating) {
		return rating
	}
	return 0
}

// categoryColumn reads lists joined by |. Rows with the same list share one slice.
type categoryColumn struct {
	*sheet
	column int
	lists  map[string][]string
}

func (s *sheet) categories() categoryColumn {
	return categoryColumn{s, s.column(roleCategory), map[string][]string{}}
}

func (c categoryColumn) read() []string {
	text := c.rows.Text(c.column)
	list, known := c.lists[text]
	if !known {
		for category := range strings.SplitSeq(text, "|") {
			if category = strings.TrimSpace(category); category != "" {
				list = append(list, category)
			}
		}
		list = slices.Clip(list)
		c.lists[text] = list
	}
	return list
}

// placedReview belongs to the POI in a row, or else to one that its position makes.
type placedReview struct {
	Review
	poi        int32
	at         orb.Point
	categories []string
}

func (s *sheet) readReviews() (reviews []placedReview) {
	if !s.open([]role{rolePOI}, byLonLat, byShape) {
		return nil
	}
	var place placer
	poi, rating, text, categories := s.column(rolePOI), s.column(roleRating), s.column(roleText), s.categories()
	if poi < 0 || s.hasPositions() {
		place = s.placer()
	}
	features := s.numberedFeatures()
	if rating < 0 && features.empty() {
		s.need(roleText)
	}
	for s.next() {
		review := placedReview{Review: Review{s.rating(rating), s.rows.Text(text), features.read()}, poi: -1}
		s.rows.Fail(rating, checkStars(review.Rating))
		kept := false
		if place.sheet == nil || s.rows.Text(poi) != "" {
			review.poi = s.join(poi, s.pois())
			kept = review.poi >= 0
		} else {
			review.at, kept = place.point()
			review.categories = categories.read()
		}
		if kept {
			reviews = table.Append(s.rows, reviews, review)
		}
	}
	return reviews
}

func attachReviews(pois []POI, reviews []placedReview) []POI {
	made := map[orb.Point]int{}
	for _, review := range reviews {
		row := int(review.poi)
		if row < 0 {
			var exists bool
			if row, exists = made[review.at]; !exists {
				row, made[review.at], pois = len(pois), len(pois), append(pois, POI{Point: review.at})
			}
			pois[row].Categories = distinct(slices.Concat(pois[row].Categories, review.categories))
		}
		pois[row].Reviews = append(pois[row].Reviews, review.Review)
	}
	return pois
}

// counts reads rows of id, category and count, or else rows with one column per category.
func (s *sheet) counts() (counts []Count) {
	if !s.open([]role{roleID}) {
		return nil
	}
	id, category, regions := s.idColumn(roleID), s.column(roleCategory), s.regions()
	if category < 0 {
		return s.wideCounts(id)
	}
	for count := s.amountColumn(roleCount); s.next(); {
		if row, name := s.join(id, regions), s.rows.Text(category); row >= 0 && name == "" {
			s.drop("its category is blank")
		} else if row >= 0 {
			if n, kept := s.amount(count, "count"); kept {
				counts = table.Append(s.rows, counts, Count{regions.ids[row], name, n})
			}
		}
	}
	return counts
}

func (s *sheet) wideCounts(id int) (counts []Count) {
	columns, regions := s.rest(), s.regions()
	if len(columns) == 0 || s.has(roleCount) && len(s.Values) == 0 {
		s.need(roleCategory)
	}
	s.note("it has no category column, so each of %s is a category", some(lists.Take(s.rows.Columns, columns)))
	for s.next() {
		row := s.join(id, regions)
		for _, column := range columns {
			if n := s.rows.Number(column); row >= 0 && n != 0 && !math.IsNaN(n) {
				s.rows.Fail(column, checkAmount("count", n))
				counts = table.Append(s.rows, counts, Count{regions.ids[row], s.rows.Columns[column], n})
			}
		}
	}
	return counts
}
