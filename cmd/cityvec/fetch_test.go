package main

import (
	"slices"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestFetchLeavesACityAndItsVectorsForUseOffline(t *testing.T) {
	testkit.FreshStore(t)
	t.Setenv("CITYVEC_MIRROR", testkit.Shared(t, "mirror"))
	if models, err := fetchCity(t.Context(), "chicago"); err != nil || len(models) > 0 {
		t.Fatalf("got %v, %v: Chicago has no texts, and its photos are features already", models, err)
	}
	t.Setenv("CITYVEC_MIRROR", t.TempDir()) // which has nothing
	if err := datasets.Fetch(t.Context(), "chicago"); err != nil {
		t.Error(err)
	}
	if _, err := embedding.Published(t.Context(), "chicago", "stage2"); err != nil {
		t.Error(err)
	}
}

func TestFetchPicksTheModelsThatACityNeeds(t *testing.T) {
	city := &datasets.City{Residences: []datasets.Residence{{Text: "绿洲康城亲水湾"}}, Photos: []datasets.Photo{{Path: "a.jpg"}}}
	if models, err := modelsFor(t.Context(), city); err != nil || !slices.Equal(models, []encoders.Model{encoders.ResNet18, encoders.MultilingualMiniLM}) {
		t.Errorf("got %v, %v", models, err)
	}
}
