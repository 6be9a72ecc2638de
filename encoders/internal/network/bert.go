package network

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// TokenTable names the weights that hold a row for each token. A text network's input is those
// rows, so that encoding need not copy a large table to the backend.
const TokenTable = "embeddings.word_embeddings.weight"

// Text is a network from the vectors of tokens, [batch, tokens, Width], to those of texts.
type Text struct {
	Network
	Positions int // the most tokens that it can read
	Trained   int // the most tokens that it is meant to read
}

type bertConfig struct {
	transformer
	Type         string `json:"model_type"`
	Positions    int    `json:"max_position_embeddings"`
	PositionType string `json:"position_embedding_type"`

	// DistilBERT's names for the same things.
	Dim         int    `json:"dim"`
	HiddenDim   int    `json:"hidden_dim"`
	NLayers     int    `json:"n_layers"`
	NHeads      int    `json:"n_heads"`
	Activation2 string `json:"activation"`
}

// blockNames are the names of the layers in a block, with the block's own name as a format.
type blockNames struct{ block, query, key, value, out, norm1, inner, outer, norm2 string }

var bertNames = map[string]blockNames{
	"bert": {
		"encoder.layer.%d.", "attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
		"attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm",
	},
	"distilbert": {
		"transformer.layer.%d.", "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin",
		"sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm",
	},
}

// LoadText reads a BERT or a DistilBERT. With cls, a text's vector is that of its first token.
func LoadText(folder checkpoint.Folder, cls bool) (Text, error) {
	c, err := readBERTConfig(folder)
	if err != nil {
		return Text{}, err
	}
	pool := Layer(firstToken)
	if !cls {
		if pool, err = readPooling(folder); err != nil {
			return Text{}, err
		}
	}
	var sentence struct {
		Trained int `json:"max_seq_length"`
	}
	if err := folder.ReadJSON(checkpoint.SentenceConfig, &sentence); err != nil {
		return Text{}, err
	}
	network, err := load(folder, c.Type+".", func(l *loader) (Layer, int) { return chain(l.bert(c), pool), c.Width })
	return Text{network, c.Positions, min(c.Positions, cmp.Or(sentence.Trained, c.Positions))}, err
}

func readBERTConfig(folder checkpoint.Folder) (bertConfig, error) {
	c := bertConfig{transformer: transformer{Activation: "gelu", Epsilon: 1e-12}, Type: "bert", Positions: 512, PositionType: "absolute"}
	if err := folder.ReadJSON(checkpoint.Config, &c); err != nil {
		return c, err
	}
	if c.Type == "distilbert" {
		c.Width, c.Inner, c.Depth, c.Heads, c.Activation = c.Dim, c.HiddenDim, c.NLayers, c.NHeads, c.Activation2
	}
	if _, known := bertNames[c.Type]; !known || c.Width == 0 {
		return c, fmt.Errorf("it cannot read texts; the model_type in %s must be bert or distilbert", checkpoint.Config)
	}
	if c.PositionType != "absolute" {
		return c, fmt.Errorf("its position_embedding_type %q is not supported", c.PositionType)
	}
	return c, c.check()
}

func (l *loader) bert(c bertConfig) Layer {
	l.weight(TokenTable, anySize, c.Width)
	layers := []Layer{l.positions(c), l.layerNorm(c.transformer, "embeddings.LayerNorm"), dropout}
	names := bertNames[c.Type]
	for i := 0; i < c.Depth && l.err == nil; i++ {
		block := fmt.Sprintf(names.block, i)
		layers = append(layers,
			residual(l.attention(c.transformer, block+names.query, block+names.key, block+names.value, block+names.out), chain()),
			l.layerNorm(c.transformer, block+names.norm1),
			residual(l.feedForward(c.transformer, block+names.inner, block+names.outer), chain()),
			l.layerNorm(c.transformer, block+names.norm2))
	}
	return chain(layers...)
}

// positions adds to each token the vector of its place and, in BERT, that of the first segment.
func (l *loader) positions(c bertConfig) Layer {
	places := l.weight("embeddings.position_embeddings.weight", c.Positions, c.Width)
	var segments func(*Pass) *Node
	if c.Type == "bert" {
		segments = l.weight("embeddings.token_type_embeddings.weight", anySize, c.Width)
	}
	return func(p *Pass, x *Node) *Node {
		added := Gather(places(p), DynamicIota(x.Graph(), dtypes.Int32, 0, DimensionSpecFor(x, 1), StaticDim(1)))
		if segments != nil {
			added = Add(added, Slice(segments(p), AxisElem(0), AxisRange()))
		}
		return Add(x, InsertAxes(added, 0))
	}
}

// readPooling follows a sentence-transformers model's own recipe. Other models take the mean token.
func readPooling(folder checkpoint.Folder) (Layer, error) {
	pooling := struct {
		Mode string `json:"pooling_mode"` // newer files have this in place of the flags
		CLS  bool   `json:"pooling_mode_cls_token"`
		Mean bool   `json:"pooling_mode_mean_tokens"`
		Max  bool   `json:"pooling_mode_max_tokens"`
	}{Mean: !folder.Has(checkpoint.Pooling)}
	var modules []struct{ Type string }
	if err := cmp.Or(folder.ReadJSON(checkpoint.Pooling, &pooling), folder.ReadJSON(checkpoint.Modules, &modules)); err != nil {
		return nil, err
	}
	cls, mean := pooling.CLS || pooling.Mode == "cls", pooling.Mean || pooling.Mode == "mean"
	if cls == mean || pooling.Max {
		return nil, fmt.Errorf("%s asks for a pooling other than the mean or CLS; encoders.CLS() overrides it", checkpoint.Pooling)
	}
	pool := Layer(meanToken)
	if cls {
		pool = firstToken
	}
	for _, module := range modules {
		switch kind := module.Type[strings.LastIndex(module.Type, ".")+1:]; kind {
		case "Transformer", "Pooling":
		case "Normalize":
			pool = chain(pool, func(_ *Pass, x *Node) *Node { return L2NormalizeWithEpsilon(x, 1e-12, -1) })
		default:
			return nil, fmt.Errorf("its %s module is not supported; encoders.CLS() does without it", kind)
		}
	}
	return pool, nil
}

func meanToken(p *Pass, x *Node) *Node {
	if p.Mask == nil {
		return Div(ReduceSum(x, 1), ConvertDType(DimensionSize(x, 1), x.DType()))
	}
	counted := InsertAxes(ConvertDType(p.Mask, x.DType()), -1)
	return Div(ReduceSum(Mul(x, counted), 1), ReduceSum(counted, 1))
}
