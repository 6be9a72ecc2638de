package encoders

import (
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

// Alone, a text is spread over the cores, and in company it may have one core or share a batch. A
// resumed run and an unbroken one group their texts differently, and must still agree.
func TestATextsFeaturesDoNotDependOnItsCompany(t *testing.T) {
	var texts []string
	for _, words := range []int{1, 7, 15} {
		texts = append(texts, strings.Repeat("park ", words), strings.Repeat("shop ", words), strings.Repeat("bus ", words))
	}
	testkit.FreshStore(t)
	together := must(EncodeTexts(t.Context(), texts))
	for i := 0; i < len(texts); i += 3 {
		testkit.FreshStore(t)
		if alone := must(EncodeTexts(t.Context(), texts[i:i+1])); !slices.Equal(alone.Values, together.Row(i)) {
			t.Errorf("%q has other features alone", texts[i])
		}
	}
}
