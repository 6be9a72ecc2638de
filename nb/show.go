package nb

import (
	"encoding/gob"
	"fmt"
	"html"
	"regexp"
	"sync"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/plotting"
)

// Show displays each value: a figure or table as it is, any of cityvec's results as
// [plotting.View] has it, and all else as text. Outside a notebook, it prints text.
//
// An error among the values ends the cell as Check does, and nil shows nothing, so a call that
// returns a value and an error can be the only argument: nb.Show(eval.Probe(nb.Ctx, vectors, city)).
func Show(values ...any) {
	for _, value := range values {
		if err, failed := value.(error); failed {
			Check(err)
		}
	}
	for _, value := range values {
		if value == nil {
			continue
		}
		displays := Must(plotting.View(value))
		_, hasOwnCurves := value.(*embedding.Embedding)
		live.finish(hasOwnCurves)
		if len(displays) == 0 {
			show(value)
		}
		for _, display := range displays {
			show(display)
		}
	}
}

func show(value any) {
	if !gonbui.IsNotebook {
		fmt.Println(value)
		return
	}
	send(output(value))
}

// output renders a value for Jupyter, with text for clients that show nothing richer.
func output(value any) *protocol.DisplayData {
	data := &protocol.DisplayData{Data: map[protocol.MIMEType]any{protocol.MIMETextPlain: fmt.Sprint(value)}}
	switch value := value.(type) {
	case *plotting.Figure:
		gob.Register(map[string]any{})
		data.Data[protocol.MIMEImagePNG] = Must(value.PNG())
		data.Metadata = map[string]any{string(protocol.MIMEImagePNG): map[string]any{"width": value.Width()}}
	case interface{ HTML() string }:
		data.Data[protocol.MIMETextHTML] = value.HTML()
	}
	return data
}

var sending sync.Mutex

// send waits until GoNB has the output, since what is still in the pipe when a cell ends is lost.
func send(data *protocol.DisplayData) {
	sending.Lock()
	defer sending.Unlock()
	gonbui.SendData(data)
	gonbui.Sync()
}

// markup is a fragment of HTML.
type markup string

func (m markup) HTML() string { return string(m) }
func (m markup) String() string {
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(m), ""))
}

// smallPrint wraps HTML that must read on light and dark themes, and must not be taken for TeX.
func smallPrint(style, content string) markup {
	return markup(`<div class="tex2jax_ignore mathjax_ignore" style="font-size:12px;` + style + `">` + content + `</div>`)
}
