package checkpoint

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/gomlx/go-huggingface/hub"
	"github.com/gomlx/go-huggingface/models/safetensors"
	"github.com/nlpodyssey/gopickle/pytorch"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/cityvec/cityvec/internal/lists"
)

// Tensor is an array of weights, stored with its last axis varying fastest.
type Tensor struct {
	Dims   []int
	Values []float32
}

// Tensors reads a model's weights by name, each only when it is asked for.
type Tensors struct {
	readers map[string]func() (Tensor, error)
	release func() error
}

// Close ends the reading. Weights that were read stay valid.
func (t Tensors) Close() error { return t.release() }

// Tensors opens the model's weights. Names lose the prefix that a task head gives them, such as
// "bert." in a masked language model, and old names for layer norms are brought up to date.
func (f Folder) Tensors(prefix string) (Tensors, error) {
	open, file := openSafetensors, safetensorsFile
	switch {
	case f.Has(safetensorsFile):
	case f.Has(pickleFile):
		open, file = openPickle, pickleFile
	default:
		return Tensors{}, fmt.Errorf("it has neither %s nor %s", safetensorsFile, pickleFile)
	}
	tensors, err := open(f)
	if err != nil {
		return Tensors{}, fmt.Errorf("%s is damaged; get it again: %w", f.Path(file), err)
	}
	modern := strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")
	renamed := map[string]func() (Tensor, error){}
	for name, read := range tensors.readers {
		renamed[modern.Replace(strings.TrimPrefix(name, prefix))] = read
	}
	tensors.readers = renamed
	return tensors, nil
}

// Read returns the named weights.
func (t Tensors) Read(name string) (Tensor, error) {
	read, found := t.readers[name]
	if !found {
		return Tensor{}, fmt.Errorf("the checkpoint lacks the weight %s", name)
	}
	tensor, err := read()
	if err != nil {
		return Tensor{}, fmt.Errorf("the weight %s cannot be read; get the model again: %w", name, err)
	}
	return tensor, nil
}

func openSafetensors(folder Folder) (Tensors, error) {
	file, err := safetensors.NewEmpty(hub.NewLocal(string(folder))).WithMMap(false).NewTensorReader(safetensorsFile)
	if err != nil {
		return Tensors{}, err
	}
	readers := map[string]func() (Tensor, error){}
	for name := range file.Header.Tensors {
		readers[name] = func() (Tensor, error) {
			stored, err := file.ReadTensor(nil, name)
			if err != nil {
				return Tensor{}, err
			}
			tensor := Tensor{Dims: stored.Shape().Dimensions}
			err = stored.ConstFlatData(func(flat any) {
				switch flat := flat.(type) {
				case []float32:
					tensor.Values = flat
				case []float16.Float16:
					tensor.Values = lists.Map(flat, float16.Float16.Float32)
				case []bfloat16.BFloat16:
					tensor.Values = lists.Map(flat, bfloat16.BFloat16.Float32)
				}
			})
			if err == nil && tensor.Values == nil {
				err = fmt.Errorf("it holds %s, not 16- or 32-bit floats", stored.DType())
			}
			return tensor, err
		}
	}
	return Tensors{readers, file.Close}, nil
}

// openPickle reads what torch.save wrote. Unlike Python's pickle, it runs no code from the file.
func openPickle(folder Folder) (Tensors, error) {
	saved, err := pytorch.Load(folder.Path(pickleFile))
	if err != nil {
		return Tensors{}, err
	}
	readers := map[string]func() (Tensor, error){}
	add := func(name, value any) {
		if tensor, isTensor := value.(*pytorch.Tensor); isTensor {
			readers[fmt.Sprint(name)] = func() (Tensor, error) { return unpickled(tensor) }
		}
	}
	switch saved := saved.(type) {
	case *types.OrderedDict:
		for name, entry := range saved.Map {
			add(name, entry.Value)
		}
	case *types.Dict:
		for _, entry := range *saved {
			add(entry.Key, entry.Value)
		}
	}
	return Tensors{readers, func() error { return nil }}, nil
}

// unpickled follows the tensor's strides: checkpoints converted from TensorFlow hold transposed views.
func unpickled(tensor *pytorch.Tensor) (Tensor, error) {
	var storage []float32
	switch source := tensor.Source.(type) {
	case *pytorch.FloatStorage:
		storage = source.Data
	case *pytorch.HalfStorage:
		storage = source.Data
	case *pytorch.BFloat16Storage:
		storage = source.Data
	default:
		return Tensor{}, errors.New("it does not hold 16- or 32-bit floats")
	}
	size := 1
	for _, dim := range tensor.Size {
		size *= dim
	}
	if size < 0 || size > len(storage) {
		return Tensor{}, errors.New("it is cut short")
	}
	values := make([]float32, size)
	for i := range values {
		at := tensor.StorageOffset
		for axis, rest := len(tensor.Size)-1, i; axis >= 0; axis, rest = axis-1, rest/tensor.Size[axis] {
			at += rest % tensor.Size[axis] * tensor.Stride[axis]
		}
		if at < 0 || at >= len(storage) {
			return Tensor{}, errors.New("it is cut short")
		}
		values[i] = storage[at]
	}
	return Tensor{tensor.Size, values}, nil
}
