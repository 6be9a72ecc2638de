// Package checkpoint finds a pretrained model's files, on Hugging Face or in a folder, and reads them.
package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The files that a model is read from.
const (
	Config          = "config.json"
	Preprocessor    = "preprocessor_config.json"
	Tokenizer       = "tokenizer.json"
	TokenizerConfig = "tokenizer_config.json"
	Vocabulary      = "vocab.txt"
	SentenceConfig  = "sentence_bert_config.json"
	Modules         = "modules.json"
	Pooling         = "1_Pooling/config.json"
	safetensorsFile = "model.safetensors"
	pickleFile      = "pytorch_model.bin"
)

// needed lists the files worth having of those that a model has.
func needed(has func(file string) bool) []string {
	var files []string
	for _, alternatives := range [][]string{
		{Config}, {Preprocessor}, {Tokenizer, Vocabulary}, {TokenizerConfig}, {SentenceConfig}, {Modules}, {Pooling},
		{safetensorsFile, pickleFile},
	} {
		for _, file := range alternatives {
			if has(file) {
				files = append(files, file)
				break
			}
		}
	}
	return files
}

// Folder is a directory that holds a model as Hugging Face lays it out.
type Folder string

// Path returns the path of one of the model's files.
func (f Folder) Path(file string) string { return filepath.Join(string(f), file) }

// Has reports whether the model has a file.
func (f Folder) Has(file string) bool {
	_, err := os.Stat(f.Path(file))
	return !errors.Is(err, fs.ErrNotExist)
}

// Paths lists every file that the model's output depends on.
func (f Folder) Paths() []string {
	paths := needed(f.Has)
	for i, file := range paths {
		paths[i] = f.Path(file)
	}
	return paths
}

// ReadJSON fills value from one of the model's files. If there is no such file, value keeps its defaults.
func (f Folder) ReadJSON(file string, value any) error {
	if !f.Has(file) {
		return nil
	}
	content, err := os.ReadFile(f.Path(file))
	if err == nil {
		err = json.Unmarshal(content, value)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", f.Path(file), err)
	}
	return nil
}
