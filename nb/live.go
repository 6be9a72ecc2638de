package nb

import (
	"encoding/base64"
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

// board is one output that redraws itself with the latest tasks and their losses. An ablation
// that trains fifty models therefore takes no more room than one.
type board struct {
	draw func(id, html string)

	mutex sync.Mutex
	id    string // of the output, once there is one
	tasks []*task
	next  time.Time // the earliest redraw of an unfinished task
}

type task struct {
	progress.Event
	started time.Time
	visible bool
}

func (t *task) ended() bool { return t.Done >= t.Total }

var live = board{draw: sendHTML}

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
	if b.id == "" {
		b.id = gonbui.UniqueId()
	}
	began := time.Now()
	b.draw(b.id, b.html())
	b.next = now.Add(max(patience, 20*time.Since(began))) // drawing may take a twentieth of the time
}

// finish leaves the output as it stands, or erases it, so that later tasks appear further down.
func (b *board) finish(erase bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if erase && b.id != "" {
		b.draw(b.id, "")
	}
	b.id, b.tasks = "", nil
}

func (b *board) html() string {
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
	return smallPrint("", picture(last(curves, maxCurves))+strings.Join(last(lines, maxTasks), "<br>"))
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

// picture is empty where nothing can be drawn; training itself reports a loss that is not a number.
func picture(curves []embedding.Curve) string {
	figure, err := plotting.Loss(curves)
	if err != nil {
		return ""
	}
	png, err := figure.PNG()
	if err != nil {
		return ""
	}
	return fmt.Sprintf(`<img alt="Training loss" width="%d" src="data:image/png;base64,%s"><br>`, figure.Width(), base64.StdEncoding.EncodeToString(png))
}
