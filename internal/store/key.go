package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/cityvec/cityvec"
)

// Digest returns a hash of the content of values, unexported fields included. Pointers are
// followed, maps are unordered, and a nil slice equals an empty one. Functions and channels have
// no content, so passing one is a programming error.
func Digest(values ...any) string {
	hash := sha256.New()
	w := digester{bufio.NewWriterSize(hash, 1<<15)}
	w.value(reflect.ValueOf(values))
	_ = w.Flush() // a hash cannot fail
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// sourceDigest changes whenever the library does, so that no result outlives the code that made it.
var sourceDigest = sync.OnceValue(func() string {
	var files []any
	_ = fs.WalkDir(cityvec.Source, ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if !entry.IsDir() && !strings.HasSuffix(path, "_test.go") {
			content, _ := cityvec.Source.ReadFile(path) // embedded files are always readable
			files = append(files, path, content)
		}
		return nil
	})
	return Digest(files...)
})

type digester struct{ *bufio.Writer }

func (w digester) number(n uint64) {
	_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), n))
}

func (w digester) text(s string) {
	w.number(uint64(len(s)))
	_, _ = w.WriteString(s)
}

func (w digester) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		w.number(uint64(v.Int()))
	case v.CanUint():
		w.number(v.Uint())
	case v.CanFloat():
		w.number(math.Float64bits(v.Float()))
	case kind == reflect.Bool:
		w.text(fmt.Sprint(v.Bool()))
	case kind == reflect.String:
		w.text(v.String())
	case kind == reflect.Slice || kind == reflect.Array:
		w.list(v)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			w.value(v.Field(i))
		}
	case kind == reflect.Map:
		w.unordered(v)
	case v.IsNil():
		w.text("")
	case kind == reflect.Pointer || kind == reflect.Interface:
		w.text(v.Elem().Type().String())
		w.value(v.Elem())
	default:
		panic(fmt.Sprintf("store: a %s cannot be part of a key", v.Type()))
	}
}

func (w digester) list(v reflect.Value) {
	w.number(uint64(v.Len()))
	if item := v.Type().Elem(); v.Kind() == reflect.Slice && isNumeric(item) {
		// Millions of flows or coordinates are hashed as the bytes they already are.
		_, _ = w.Write(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(item.Size())))
		return
	}
	for i := range v.Len() {
		w.value(v.Index(i))
	}
}

func isNumeric(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return isNumeric(t.Elem())
	}
	return t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64
}

func (w digester) unordered(v reflect.Value) {
	var pairs []string
	for key, value := range v.Seq2() {
		hash := sha256.New()
		pair := digester{bufio.NewWriterSize(hash, 256)}
		pair.value(key)
		pair.value(value)
		_ = pair.Flush()
		pairs = append(pairs, string(hash.Sum(nil)))
	}
	slices.Sort(pairs)
	w.list(reflect.ValueOf(pairs))
}
