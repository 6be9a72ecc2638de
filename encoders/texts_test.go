package encoders

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

func rows(m matrix.Dense) [][]float32 { return slices.Collect(slices.Chunk(m.Values, m.Cols)) }

func phrases(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint(strings.Repeat("a quiet street, ", i%5), "house ", i))
	}
	return texts
}

func TestATextsFeaturesDoNotDependOnTheOthers(t *testing.T) {
	texts := append(phrases(60), "park", "")
	var first matrix.Dense
	testkit.EachBackend(t, func(t *testing.T, _ compute.Backend) {
		testkit.FreshStore(t)
		together := must(EncodeTexts(t.Context(), texts))
		order := rand.New(rand.NewPCG(1, 2)).Perm(len(texts))
		for _, chosen := range [][]int{order, {60, 3, 5, 3}} {
			testkit.FreshStore(t)
			var some []string
			for _, i := range chosen {
				some = append(some, texts[i])
			}
			if got := must(EncodeTexts(t.Context(), some)); !slices.Equal(got.Values, together.Take(chosen).Values) {
				t.Errorf("%d texts have other features than they had among all", len(chosen))
			}
		}
		if first.Rows == 0 {
			first = together
		}
		wantClose(t, together, rows(first), 0.99999)
	})
}

func TestOnlyNewTextsAreEncodedAndAHitNeedsNoModel(t *testing.T) {
	testkit.FreshStore(t)
	ctx, heard := listen(t.Context())
	must(EncodeTexts(ctx, []string{"park", "school", "park"}))
	if heard.encoded != 2 {
		t.Errorf("encoded %d texts of 2 distinct ones", heard.encoded)
	}
	want := must(EncodeTexts(ctx, []string{"school", "bakery", "park"}))
	if heard.encoded != 1 {
		t.Errorf("encoded %d texts, of which 1 was new", heard.encoded)
	}
	for _, opt := range []Option{CLS(), MaxTokens(3)} {
		heard.encoded = 0
		if must(EncodeTexts(ctx, []string{"park"}, opt)); heard.encoded != 1 {
			t.Error("features were reused although an option changed")
		}
	}
	deadHub(t)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	if got := must(EncodeTexts(ctx, []string{"school", "bakery", "park"})); !slices.Equal(got.Values, want.Values) {
		t.Error("the stored features differ")
	}
}

func TestEncodingResumesAfterAnInterruptOrDamage(t *testing.T) {
	testkit.FreshStore(t)
	var texts []string
	for i := range 60 {
		texts = append(texts, strings.Repeat("park ", i))
	}
	interrupted, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	_, err := EncodeTexts(progress.WithHook(interrupted, func(e progress.Event) {
		if done = e.Done; done > 0 {
			cancel()
		}
	}), texts)
	if !errors.Is(err, context.Canceled) {
		t.Fatal("an interrupt gave", err)
	}
	ctx, heard := listen(t.Context())
	want := must(EncodeTexts(ctx, texts))
	if done == 0 || heard.encoded != len(texts)-done {
		t.Errorf("encoded %d texts and then %d, of %d", done, heard.encoded, len(texts))
	}
	for _, entry := range must(os.ReadDir(store.Dir())) {
		if strings.HasPrefix(entry.Name(), "features") {
			must(0, os.Truncate(store.Dir()+"/"+entry.Name(), 100))
		}
	}
	if got := must(EncodeTexts(ctx, texts[:3])); !slices.Equal(got.Values, want.Values[:len(got.Values)]) {
		t.Error("a damaged store gave other features")
	}
}

func TestTheDefaultModelSuitsTheLanguage(t *testing.T) {
	for _, text := range []string{
		"小区环境很好", "万科 City Garden 小区", "Очень вкусно", "Le quartier est très calme", "La comida es muy buena",
		"Das Essen war sehr gut und nicht teuer", "Ottima pizza, il servizio è molto veloce", "Phở rất ngon", "Bardzo dobre jedzenie, polecam się",
		"Het eten was erg lekker en niet duur", "Makanan sangat enak dan murah",
	} {
		ctx, heard := listen(t.Context())
		if model := must(TextModel(ctx, []string{text, "", "123"})); model != MultilingualMiniLM || !strings.Contains(heard.notes, string(model)) {
			t.Errorf("%q gets %s with the notes %q", text, model, heard.notes)
		}
	}
	for _, text := range []string{"", "café", "Best crème brûlée in the city", "We had the pico de gallo at La Esquina", "Great food 😀", "Los Angeles"} {
		if model := must(TextModel(t.Context(), []string{text})); model != MiniLM {
			t.Errorf("%q gets %s", text, model)
		}
	}
	if model := must(TextModel(t.Context(), nycReviews(t))); model != MiniLM {
		t.Errorf("New York's reviews get %s", model)
	}
}

func TestUnreadableTextsAreReportedEvenFromTheStore(t *testing.T) {
	for range 2 {
		ctx, heard := listen(t.Context())
		must(EncodeTexts(ctx, []string{"a park", "小区环境很好", "Le quartier est très calme", "😀 😀"}, Using(MiniLM)))
		if !strings.Contains(heard.notes, "cannot read 3 of 4 texts") || !strings.Contains(heard.notes, "小区") {
			t.Errorf("the notes are %q", heard.notes)
		}
	}
}

func TestShortTextsDoNotDependOnWhatWasEncodedBefore(t *testing.T) {
	var texts []string
	for words := range 12 {
		for k := range 60 {
			texts = append(texts, strings.Repeat("park ", words*words/3)+fmt.Sprint(k))
		}
	}
	encode := func(texts []string) []float32 {
		features, err := EncodeTexts(t.Context(), texts, Using(MiniLM))
		if err != nil {
			t.Fatal(err)
		}
		return features.Values
	}
	testkit.FreshStore(t)
	want := encode(texts)
	testkit.FreshStore(t)
	for _, every := range []int{60, 20, 5} {
		var some []string
		for i := 0; i < len(texts); i += every {
			some = append(some, texts[i])
		}
		encode(some)
	}
	testkit.Close(t, "features", encode(texts), want, 0)
}
