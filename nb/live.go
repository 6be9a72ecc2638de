package nb

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/plotting"
	"github.com/cityvec/cityvec/progress"
)

const (
	patience  = 400 * time.Millisecond // a task shows once it has run this long, and redraws no more often
	maxTasks  = 6
	maxCurves = 3
)

// board redraws itself in place with the latest tasks and their losses. An ablation
// that trains fifty models therefore takes no more room than one.
type board struct {
	draw func(id string, value any) // adds the output of that id, or replaces it

	mutex          sync.Mutex
	lines, picture string // the ids of its outputs, once they exist
	tasks          []*task
	notes          []string
	fold           string    // the id of the output that holds the later notes
	next           time.Time // the earliest redraw of an unfinished task
}

type task struct {
	progress.Event
	started time.Time
	visible bool
}

func (t *task) ended() bool { return t.Done >= t.Total }

var live = board{draw: func(id string, value any) {
	data := output(value)
	data.DisplayID = id
	send(data)
}}

func (b *board) report(event progress.Event, now time.Time) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	at := slices.IndexFunc(b.tasks, func(t *task) bool { return t.Task == event.Task })
	if at < 0 {
		at, b.tasks = len(b.tasks), append(b.tasks, &task{started: now})
	}
	t := b.tasks[at]
	if t.ended() {
		t.started = now
	}
	t.Event, t.Losses = event, slices.Clone(event.Losses)
	t.visible = t.visible || now.Sub(t.started) >= patience || t.ended() && len(t.Losses) > 0
	if !t.visible || !t.ended() && now.Before(b.next) {
		return
	}
	began := time.Now()
	b.redraw(len(t.Losses) > 0)
	b.next = now.Add(max(patience, 20*time.Since(began))) // drawing may take a twentieth of the time
}

// finish makes way for a result, so that later tasks appear below it. What has been drawn stays
// only if it has loss curves that the result does not draw itself.
func (b *board) finish(resultHasCurves bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, id := range []string{b.lines, b.picture} {
		if (resultHasCurves || b.picture == "") && id != "" {
			b.draw(id, markup(""))
		}
	}
	b.lines, b.picture, b.tasks = "", "", nil
}

// redraw gives the picture an output of its own, which shows even in a notebook that is not trusted.
func (b *board) redraw(withPicture bool) {
	var lines []string
	var curves []embedding.Curve
	for _, t := range b.tasks {
		if t.visible {
			lines = append(lines, t.html())
		}
		if t.visible && len(t.Losses) > 0 {
			curves = append(curves, embedding.Curve{Stage: t.Task, Losses: t.Losses})
		}
	}
	b.lines = cmp.Or(b.lines, gonbui.UniqueId())
	b.draw(b.lines, smallPrint("", strings.Join(last(lines, maxTasks), "<br>\n")))
	if !withPicture {
		return
	}
	// A loss that is not a number cannot be drawn, and training itself reports it.
	if figure, err := plotting.Loss(last(curves, maxCurves), plotting.Title("Training loss")); err == nil {
		b.picture = cmp.Or(b.picture, gonbui.UniqueId())
		b.draw(b.picture, figure)
	}
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

func (t *task) html() string {
	text := fmt.Sprintf("%s: %d of %d %s", t.Task, t.Done, t.Total, t.Unit)
	if len(t.Losses) > 0 {
		text += fmt.Sprintf(", loss %.4g", t.Losses[len(t.Losses)-1])
	}
	if t.ended() {
		return "✓ " + html.EscapeString(text)
	}
	return fmt.Sprintf(`<progress value="%d" max="%d" style="vertical-align:middle"></progress> %s`, t.Done, t.Total, html.EscapeString(text))
}
