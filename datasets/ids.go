package datasets

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/cityvec/cityvec/internal/table"
)

// ErrUnknownID is wrapped by the error for a row that names a region, residence or POI that the
// city does not have.
var ErrUnknownID = errors.New("unknown id")

// idSet holds the ids that other layers may name.
type idSet struct {
	kind     string
	ids      []string
	rows     func() map[string]int32
	loosened func() map[string]string
}

func newIDSet(kind string, ids []string) *idSet {
	return &idSet{kind, ids, sync.OnceValue(func() map[string]int32 {
		rows := make(map[string]int32, len(ids))
		for row, id := range ids {
			rows[id] = int32(row)
		}
		return rows
	}), sync.OnceValue(func() map[string]string {
		loose := make(map[string]string, len(ids))
		for _, id := range ids {
			loose[loosen(id)] = id
		}
		return loose
	})}
}

// row returns the place of an id, or -1.
func (s *idSet) row(id string) int32 {
	if row, known := s.rows()[id]; known {
		return row
	}
	return -1
}

func (s *idSet) check(id string) error {
	if s.row(id) >= 0 {
		return nil
	}
	if err := s.misspelt(id); err != nil {
		return err
	}
	return s.errUnknown(id)
}

func (s *idSet) errUnknown(id string) error {
	if len(s.ids) == 0 || s.ids[0] == "" {
		return fmt.Errorf("%w %q: the city has no %s with an id", ErrUnknownID, id, s.kind)
	}
	return fmt.Errorf("%w %q: no %s has it (they look like %q)", ErrUnknownID, id, s.kind, s.ids[0])
}

func (s *idSet) checkIfSet(id string) error {
	if id == "" {
		return nil
	}
	return s.check(id)
}

// misspelt returns an error if an unknown id looks like a known one that a program has damaged.
func (s *idSet) misspelt(id string) error {
	if err := checkNotRounded(id); err != nil {
		return err
	}
	meant, found := s.loosened()[loosen(id)]
	switch {
	case !found || id == "":
		return nil
	case id != meant && strings.TrimLeft(id, "0") == strings.TrimLeft(meant, "0"):
		return fmt.Errorf("%w %q: the %s is %q, so one of them lost a leading zero: save ids as text", ErrUnknownID, id, s.kind, meant)
	}
	return fmt.Errorf("%w %q: the %s is written %q: spell ids alike in all files", ErrUnknownID, id, s.kind, meant)
}

// loosen removes what spreadsheets and the Census add to an id or take from it.
func loosen(id string) string {
	return strings.ToLower(strings.TrimLeft(table.CleanID(censusCode(id)), "0"))
}

// censusCode turns the Census Bureau's 1400000US17031010100 into 17031010100.
func censusCode(id string) string {
	if len(id) > 9 && id[7:9] == "US" {
		return id[9:]
	}
	return id
}

var scientific = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d([.,]\d+[eE]\+?|[eE]\+)\d+$`) })

func checkNotRounded(id string) error {
	if strings.ContainsAny(id, "eE") && scientific().MatchString(id) {
		return fmt.Errorf("the id %q was turned into a number and may have lost digits: export it again with ids as text", id)
	}
	return nil
}
