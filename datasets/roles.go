package datasets

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cityvec/cityvec/internal/lists"
	"golang.org/x/text/unicode/norm"
)

// role is a meaning that a column can have.
type role struct {
	name string
	// Other names that it goes by, squeezed, in groups from likely to less likely. The first group
	// with a match decides, and two matches in it are ambiguous.
	aliases []string
}

const (
	areaCodes = "geoid geoid10 geoid20 regionid areaid zoneid tractid censustract tractfips fips"
	vagueIDs  = "tract zone area code"
)

var (
	roleID        = role{"id", []string{areaCodes + " region", vagueIDs + " districtid locationid"}}
	roleOwnID     = role{"id", []string{"poiid businessid placeid residenceid listingid"}}
	roleRegion    = role{"region", []string{areaCodes, "id " + vagueIDs}}
	roleResidence = role{"residence", []string{"residenceid"}}
	rolePOI       = role{"poi", []string{"poiid businessid placeid"}}
	roleCity      = role{"city", nil}
	roleName      = role{"name", []string{"title", "namelsad"}}
	roleLon       = role{"lon", []string{"lng long longitude 经度", "x xcoord pointx easting"}}
	roleLat       = role{"lat", []string{"latitude 纬度", "y ycoord pointy northing"}}
	roleShape     = role{"geometry", []string{"wkt geom thegeom wktgeom"}}
	roleCategory  = role{"category", []string{"categories", "type fclass amenity"}}
	roleWord      = role{"word", []string{"category", "type kind"}}
	roleRating    = role{"rating", []string{"stars"}}
	rolePrice     = role{"price", []string{"pricelevel pricerange"}}
	roleText      = role{"text", []string{"description review reviewtext comment comments"}}
	rolePath      = role{"path", []string{"file filename filepath image imagepath photo"}}
	roleFeatures  = role{"features", []string{"embedding vector"}}
	roleCount     = role{"count", []string{"n number", "value weight"}}
	roleWeight    = role{"weight", []string{"count flow flows trips volume s000", "n value"}}
	roleFrom      = role{"from", []string{ends(origins, "", "id", "geoid", "tract", "zone") + " hgeocode geoido pulocationid"}}
	roleTo        = role{"to", []string{ends(destinations, "", "id", "geoid", "tract", "zone") + " wgeocode geoidd dolocationid"}}
	roleFromLon   = role{"from_lon", []string{ends(origins, "lon", "lng", "longitude", "x")}}
	roleFromLat   = role{"from_lat", []string{ends(origins, "lat", "latitude", "y")}}
	roleToLon     = role{"to_lon", []string{ends(destinations, "lon", "lng", "longitude", "x")}}
	roleToLat     = role{"to_lat", []string{ends(destinations, "lat", "latitude", "y")}}
)

const (
	origins      = "from origin orig o source src start home pickup startstation pickupcentroid"
	destinations = "to destination dest d target dst end work dropoff endstation dropoffcentroid"
)

// ends returns each word with each ending.
func ends(words string, endings ...string) (names string) {
	for _, ending := range endings {
		names += strings.ReplaceAll(words, " ", ending+" ") + ending + " "
	}
	return names
}

// squeeze keeps a name's letters and digits in lower case, so that its spellings compare equal.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// among returns the columns that fit the role best. A declared column replaces the usual names.
func (r role) among(header []string, declared map[string]string) []int {
	if name, isDeclared := declared[r.name]; isDeclared {
		return columnsNamed(header, name)
	}
	found := columnsNamed(header, r.name)
	for _, group := range r.aliases {
		if len(found) == 0 {
			names := strings.Fields(group)
			found = columnsWhere(header, func(name string) bool { return slices.Contains(names, squeeze(name)) })
		}
	}
	return found
}

// columnsNamed prefers the exact spelling to any other.
func columnsNamed(header []string, wanted string) []int {
	if exact := columnsWhere(header, func(name string) bool { return name == wanted }); len(exact) > 0 || squeeze(wanted) == "" {
		return exact
	}
	return columnsWhere(header, func(name string) bool { return squeeze(name) == squeeze(wanted) })
}

func columnsWhere(header []string, fits func(name string) bool) (columns []int) {
	for i, name := range header {
		if fits(name) {
			columns = append(columns, i)
		}
	}
	return columns
}

// column returns the column that has a role, or -1.
func (s *sheet) column(r role) int {
	found := r.among(s.rows.Columns, s.Columns)
	name, isDeclared := s.Columns[r.name]
	s.asked = append(s.asked, r.name)
	switch {
	case len(found) == 1:
		if !slices.Contains(s.taken, found[0]) && !isDeclared && squeeze(s.rows.Columns[found[0]]) != squeeze(r.name) {
			s.note("%s is read from the column %q", r.name, s.rows.Columns[found[0]])
		}
		s.taken = append(s.taken, found[0])
		return found[0]
	case len(found) > 1:
		s.refuse("the columns %q could each be %s: choose one, as in columns: {%s: %s}", lists.Take(s.rows.Columns, found), r.name, r.name, s.rows.Columns[found[0]])
	case isDeclared && name != "none":
		s.refuse("it has no column %q, which is declared as %s; it has %s", name, r.name, s.header())
	}
	return -1
}

// has reports whether some column has each role, without taking any.
func (s *sheet) has(roles ...role) bool { return hasRoles(s.rows.Columns, s.Columns, roles) }

func hasRoles(header []string, declared map[string]string, roles []role) bool {
	return !slices.ContainsFunc(roles, func(r role) bool { return len(r.among(header, declared)) == 0 })
}

// need is column for a role that the layer cannot do without.
func (s *sheet) need(r role) int {
	column := s.column(r)
	if column < 0 {
		s.refuse("it has no column for %s among %s: rename one, or declare it, as in columns: {%s: NAME}", r.name, s.header(), r.name)
	}
	return column
}

// named returns the columns that a setting lists.
func (s *sheet) named(names []string) (columns []int) {
	for _, name := range names {
		if found := columnsNamed(s.rows.Columns, name); len(found) == 1 {
			columns = append(columns, found[0])
		} else {
			s.refuse("it has %d columns named %q among %s", len(found), name, s.header())
		}
	}
	return columns
}

// rest returns the columns listed in Values, or else all that have a name and no role.
func (s *sheet) rest() []int {
	if s.tookValues = true; len(s.Values) > 0 {
		return s.named(s.Values)
	}
	return s.untaken()
}

func (s *sheet) untaken() (columns []int) {
	for i, name := range s.rows.Columns {
		isRowNumber := !s.rows.IsNamed(i) || slices.Contains([]string{"fid", "ogcfid", "objectid"}, squeeze(name)) // as pandas and GIS programs add
		if !slices.Contains(s.taken, i) && !isRowNumber {
			columns = append(columns, i)
		}
	}
	return columns
}

func (s *sheet) header() string {
	return some(lists.Each(s.rows.Columns, func(name *string) string { return fmt.Sprintf("%.40q", *name) }))
}
