package encoders

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestPhotoFeaturesPredictGreenness(t *testing.T) {
	python, photos := testkit.Python(t, "sklearn", "pandas"), nycPhotos(t)
	encoded := must(EncodePhotos(t.Context(), photos))
	if len(encoded.Skipped) > 0 {
		t.Fatal(encoded.Skipped)
	}
	command := exec.Command(python, testkit.Root("bench", "photo_score.py"), testkit.Shared(t, "cities", "nyc"))
	var log strings.Builder
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(rows(encoded.Features)))), &log
	output, err := command.Output()
	var r2 map[string]float64
	if err != nil || json.Unmarshal(output, &r2) != nil {
		t.Fatal(err, log.String())
	}
	t.Logf("R² on spatial blocks, from %d photos: %s", len(photos), output)
	if r2["greenness"] < 0.2 {
		t.Error("greenness must reach .2")
	}
}
