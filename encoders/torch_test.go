package encoders

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
	"github.com/cityvec/cityvec/encoders/internal/tokens"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

type torchJob struct {
	Model      Model    `json:"model"`
	Texts      []string `json:"texts"`
	Photos     []string `json:"photos"`
	CLS        bool     `json:"cls"`
	Unit       bool     `json:"unit"`
	MaxTokens  int      `json:"max_tokens"`
	Batch      int      `json:"batch"`
	TokensOnly bool     `json:"tokens_only"`
	SaveTo     string   `json:"save_to"`
}

type torchResult struct {
	Tokens  [][]int32
	Vectors [][]float32
}

func runTorch(t *testing.T, jobs []torchJob, modules ...string) (results []torchResult) {
	python := testkit.Python(t, append(modules, "torch", "transformers", "PIL")...)
	command := exec.Command(python, testkit.Root("bench", "encoders_torch.py"))
	var log bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(jobs))), &log
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil || len(results) != len(jobs) {
		t.Fatal(err, log.String())
	}
	return results
}

func wantClose(t *testing.T, got matrix.Dense, want [][]float32, least float64) {
	t.Helper()
	if got.Rows != len(want) || got.Cols != len(want[0]) {
		t.Fatalf("got %d × %d, want %d × %d", got.Rows, got.Cols, len(want), len(want[0]))
	}
	worst := 1.0
	for i, row := range want {
		c, lengths := cosine(got.Row(i), row), math.Sqrt(dot(got.Row(i), got.Row(i))/dot(row, row))
		if worst = min(worst, c); !(c >= least && math.Abs(lengths-1) < 0.02) {
			t.Errorf("row %d has cosine %.6f and %.4f times the length", i, c, lengths)
		}
	}
	t.Logf("the least cosine of %d is %.7f", len(want), worst)
}

var hardTexts = []string{
	"", " \t\n", "Crème brûlée à São Paulo, Straße İstanbul ΟΔΟΣ", "cafe\u0301 nai\u0308ve",
	"小区环境很好，离地铁站５００米（步行）！适合老人～", "서울 맛집 とてもおいしいラーメンでしたまたぜひいきたいとおもいますありがとうございました",
	"zero\u200bwidth soft\u00adhyphen \ufeffmark\u00a0space\u2028line \ue000 a\x00b\x07c\u0085d",
	"5$ a+b=c ^_^ ~ “quoted” — dash… ½ ™ 😀👨‍👩‍👧 ❤️", "a [SEP] b[MASK] [sep]", "s" + strings.Repeat("o", 120) + " good",
	"Очень вкусно. مطعم رائع. बहुत अच्छा खाना อาหารอร่อยมากบริการดีเยี่ยมราคาไม่แพงแนะนำเลยครับ",
	strings.Repeat("The park by the river is quiet and green. ", 80),
}

func TestTextsMatchTransformers(t *testing.T) {
	reviews := nycReviews(t)
	all, few, tiny := slices.Concat(hardTexts, reviews), slices.Concat(hardTexts, spread(reviews, 4)), t.TempDir()
	jobs := []torchJob{
		{Model: MiniLM, Texts: few, Unit: true, MaxTokens: 256, Batch: 2},
		{Model: MultilingualMiniLM, Texts: few, MaxTokens: 128, Batch: 2},
		{Model: MultilingualBERT, Texts: hardTexts, CLS: true, MaxTokens: 512, Batch: 1},
		{Model: "distilbert/distilbert-base-uncased", Texts: hardTexts[:5], MaxTokens: 512},
		{Model: Model(tiny), SaveTo: tiny, Texts: hardTexts[:6], MaxTokens: 512},
	}
	for _, job := range jobs[:3] {
		jobs = append(jobs, torchJob{Model: job.Model, Texts: all, MaxTokens: 512, TokensOnly: true})
	}
	for j, want := range runTorch(t, jobs) {
		job := jobs[j]
		t.Run(filepath.Base(string(job.Model)), func(t *testing.T) {
			if job.TokensOnly {
				tokenizer := must(tokens.Load(must(checkpoint.Find(t.Context(), string(job.Model)))))
				for i, text := range job.Texts {
					if got := tokenizer.Encode(text, job.MaxTokens); !slices.Equal(got, want.Tokens[i]) {
						t.Errorf("%+.80q has tokens\n%v, want\n%v", text, got, want.Tokens[i])
					}
				}
				return
			}
			opts := []Option{Using(job.Model)}
			if job.CLS {
				opts = append(opts, CLS())
			}
			wantClose(t, must(EncodeTexts(t.Context(), job.Texts, opts...)), want.Vectors, 0.99999)
		})
	}
}

// withOrientation returns a JPEG with an EXIF segment that holds only its orientation.
func withOrientation(photo []byte, orientation byte) []byte {
	exif := "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Concat(photo[:2], []byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, []byte(exif), photo[2:])
}

// hardPhotos returns real photos, followed by copies that are turned, oblong, grey and translucent.
func hardPhotos(t *testing.T, n int) (paths []string) {
	for _, photo := range spread(nycPhotos(t), n) {
		paths = append(paths, photo.Path)
	}
	photo, folder := must(imaging.Open(paths[0])), t.TempDir()
	var oblong bytes.Buffer
	_ = jpeg.Encode(&oblong, imaging.CropCenter(photo, 291, 173), nil)
	for _, orientation := range []byte{3, 6, 7} {
		paths = append(paths, filepath.Join(folder, fmt.Sprint(orientation, ".jpg")))
		must(0, os.WriteFile(paths[len(paths)-1], withOrientation(oblong.Bytes(), orientation), 0o600))
	}
	translucent := imaging.Clone(imaging.Resize(photo, 700, 515, imaging.Linear))
	for i := 3; i < len(translucent.Pix); i += 4 {
		translucent.Pix[i] = byte(i / 5000)
	}
	paths = append(paths, filepath.Join(folder, "grey.png"), filepath.Join(folder, "translucent.png"))
	must(0, imaging.Save(imaging.Grayscale(photo), paths[len(paths)-2]))
	must(0, imaging.Save(translucent, paths[len(paths)-1]))
	return paths
}

func TestPhotosMatchTransformers(t *testing.T) {
	paths := hardPhotos(t, 12)
	comparePhotos(t, []torchJob{{Model: ResNet18, Photos: paths}, {Model: ResNet50, Photos: paths[9:]}, {Model: ViT, Photos: paths[10:14]}})
}

func TestPhotosMatchTimm(t *testing.T) {
	paths := hardPhotos(t, 12)
	comparePhotos(t, []torchJob{{Model: InceptionV3, Photos: paths[8:]}, {Model: "timm/resnet18.a1_in1k", Photos: paths}}, "timm")
}

func comparePhotos(t *testing.T, jobs []torchJob, modules ...string) {
	for j, want := range runTorch(t, jobs, modules...) {
		t.Run(filepath.Base(string(jobs[j].Model)), func(t *testing.T) {
			var photos []datasets.Photo
			for _, path := range jobs[j].Photos {
				photos = append(photos, datasets.Photo{Path: path})
			}
			wantClose(t, must(EncodePhotos(t.Context(), photos, Using(jobs[j].Model))).Features, want.Vectors, 0.999)
		})
	}
}
