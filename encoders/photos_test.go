package encoders

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomlx/compute"
	"github.com/kovidgoyal/imaging"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/photofile"
	"github.com/cityvec/cityvec/internal/testkit"
)

func drawing(seed int) image.Image {
	photo := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		x, y := i%64, i/64
		photo.Set(x, y, color.NRGBA{uint8(4 * x), uint8(y * y * seed / 8), uint8(127 + 127*math.Sin(float64(seed*x+y)/5)), 255})
	}
	return photo
}

func saved(photo image.Image, format imaging.Format) []byte {
	var file bytes.Buffer
	must(0, imaging.Encode(&file, photo, format, imaging.PNGCompressionLevel(png.NoCompression)))
	return file.Bytes()
}

func picture(seed int) []byte { return saved(drawing(seed), imaging.PNG) }

// claiming returns a PNG whose header claims another size.
func claiming(width, height uint32) []byte {
	file := picture(1)
	binary.BigEndian.PutUint32(file[16:], width)
	binary.BigEndian.PutUint32(file[20:], height)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}

func TestBadPhotosAreReportedAndTheRestUsed(t *testing.T) {
	folder, whole := t.TempDir(), saved(drawing(2), imaging.JPEG)
	cases := []struct {
		content []byte
		problem string
	}{
		{picture(1), ""},
		{whole[:len(whole)/2], "is damaged"},
		{[]byte("<html>quota exceeded</html>"), "is not a JPEG or PNG"},
		{nil, "cannot be read: no such file"},
		{[]byte{}, "is not a JPEG or PNG"},
		{claiming(60000, 60000), "has 60000 × 60000 pixels, over the limit"},
		{claiming(60000, 1), "has 60000 × 1 pixels, too thin"},
		{bytes.Replace(withOrientation(whole, 6), []byte("MM"), []byte("??"), 1), ""}, // only its EXIF is damaged
	}
	var photos []datasets.Photo
	var want []string
	for i, c := range cases {
		photo := datasets.Photo{Path: filepath.Join(folder, fmt.Sprint(i, ".jpg")), Source: fmt.Sprint("photos.csv line ", i+2)}
		if photos = append(photos, photo); c.content != nil {
			must(0, os.WriteFile(photo.Path, c.content, 0o600))
		}
		if c.problem != "" {
			want = append(want, photo.Source+": photo "+photo.Path+" "+c.problem)
		}
	}
	for _, pass := range []string{"computed", "stored"} {
		ctx, heard := listen(t.Context())
		got := must(EncodePhotos(ctx, photos, Pixels(64)))
		if !slices.Equal(got.Used, []int{0, 7}) || got.Features.Rows != 2 || !slices.EqualFunc(got.Skipped, want, strings.HasPrefix) {
			t.Fatalf("%s: used %v and skipped %q", pass, got.Used, got.Skipped)
		}
		if !strings.Contains(heard.notes, want[0]) || !strings.Contains(heard.notes, "6 of 8 photos") || pass == "stored" && heard.encoded > 0 {
			t.Errorf("%s: encoded %d with the notes %q", pass, heard.encoded, heard.notes)
		}
	}
	if usable := must(UsablePhotos(t.Context(), photos)); !slices.Equal(usable, []int{0, 7}) {
		t.Error("the usable photos are", usable)
	}
	_, err := must(LoadPhotoBackbone(t.Context(), Pixels(64))).Batch(photos, nil)
	wantError(t, err, want[0])
}

func TestADamagedFileGivesAnErrorOrAPhoto(t *testing.T) {
	files := [][]byte{picture(1), withOrientation(saved(drawing(1), imaging.JPEG), 6)}
	testkit.Property(t, func(t *rapid.T) {
		file := slices.Clone(rapid.SampledFrom(files).Draw(t, "file"))
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			file[rapid.IntRange(0, 700).Draw(t, "at")] = rapid.Byte().Draw(t, "to")
		}
		if photo, err := photofile.Decode(file); err == nil && photo.Bounds().Empty() {
			t.Fatal("an empty photo with no error")
		}
	})
}

func TestPrecomputedFeaturesNeedNoModel(t *testing.T) {
	photos := []datasets.Photo{{Features: []float32{1, 2}, Path: "gone.jpg"}, {Features: []float32{3, 4}}}
	if got := must(EncodePhotos(t.Context(), photos, Using("./nowhere"))); !slices.Equal(got.Features.Values, []float32{1, 2, 3, 4}) {
		t.Error(got)
	}
	_, err := EncodePhotos(t.Context(), append(photos, datasets.Photo{Image: picture(1), Source: "photos.csv line 2"}), Pixels(64))
	wantError(t, err, "gone.jpg has 2 features", "photos.csv line 2: the photo has 512")
}

func TestPhotosAreKnownByContent(t *testing.T) {
	testkit.FreshStore(t)
	path := filepath.Join(t.TempDir(), "a.png")
	write := func(seed int) { // all have one size, and look as if written long ago
		must(0, os.WriteFile(path, picture(seed), 0o600))
		must(0, os.Chtimes(path, time.Time{}, time.Unix(int64(seed), 0)))
	}
	ctx, heard := listen(t.Context())
	photos := []datasets.Photo{{Path: path}, {Image: picture(1)}, {Image: picture(2)}}
	for _, step := range []struct{ seed, encoded int }{{1, 2}, {2, 0}, {3, 1}} {
		write(step.seed)
		heard.encoded = 0
		must(EncodePhotos(ctx, photos, Pixels(64)))
		digests := must(PhotoDigests(ctx, append(photos, datasets.Photo{Image: picture(3)})))
		if heard.encoded != step.encoded || slices.Index(digests[1:], digests[0]) != step.seed-1 {
			t.Errorf("with picture %d on disk, encoded %d; the digests are %v", step.seed, heard.encoded, digests)
		}
	}
}

func TestAPhotosFeaturesDoNotDependOnTheOthers(t *testing.T) {
	photos := []datasets.Photo{{Image: picture(1)}, {Image: picture(2)}, {Image: picture(3)}}
	var first [][]float32
	testkit.EachBackend(t, func(t *testing.T, _ compute.Backend) {
		testkit.FreshStore(t)
		together := must(EncodePhotos(t.Context(), photos, Pixels(64))).Features
		for i := range photos[:2] {
			testkit.FreshStore(t)
			if alone := must(EncodePhotos(t.Context(), photos[i:i+1], Pixels(64))).Features; !slices.Equal(alone.Values, together.Row(i)) {
				t.Errorf("photo %d has other features alone", i)
			}
		}
		if first == nil {
			first = rows(together)
		}
		wantClose(t, together, first, 0.99999)
	})
}

func TestAViewIsTheFlippedAndTurnedPhoto(t *testing.T) {
	photo := drawing(3)
	encode := func(photo image.Image, view View) []float32 {
		// At 70 pixels, the crop leaves equal margins.
		return must(EncodePhotos(t.Context(), []datasets.Photo{{Image: saved(photo, imaging.PNG)}}, Pixels(70), Viewed(view))).Features.Values
	}
	viewed := encode(photo, View{Flip: true, Degrees: 90})
	same, plain := cosine(viewed, encode(imaging.Rotate90(imaging.FlipH(photo)), View{})), cosine(viewed, encode(photo, View{}))
	if same < 0.999 || plain > 0.95 {
		t.Errorf("cosines: %.4f with the changed file, %.4f with the original", same, plain)
	}
	white := datasets.Photo{Image: saved(imaging.New(64, 64, color.White), imaging.PNG)}
	tilted := fit.Dense(must(must(LoadPhotoBackbone(t.Context(), Pixels(64))).Batch([]datasets.Photo{white}, []View{{Degrees: 20}}))[0])
	if corner, middle := tilted.Row(0)[0], tilted.Row(32)[32]; math.Abs(float64(corner)) > 0.02 || math.Abs(float64(middle)-(1-0.485)/0.229) > 1e-4 {
		t.Errorf("a tilted white photo has a standardised red of %g in its corner and %g in its middle", corner, middle)
	}
}
