package notebooks_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/cityvec/cityvec/internal/testkit"
)

type server struct{ URL, Token string }

// startLab runs `cityvec lab` in a new study, with none of the user's Jupyter settings.
func startLab(t *testing.T) (s server) {
	study, jupyter := t.TempDir(), t.TempDir()
	succeed(t, cityvec(t, "new", study))
	succeed(t, cityvec(t, "kernel", "setup"))
	for _, name := range []string{"JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"} {
		t.Setenv(name, jupyter)
	}
	lab := cityvec(t, "lab", study, "--", "--no-browser", "--port=0", "--expose-app-in-browser")
	must(t, lab.Start())
	t.Cleanup(func() {
		_ = lab.Process.Signal(syscall.SIGTERM)
		_ = lab.Wait()
	})
	// Jupyter writes this page after the file that says where it listens.
	opener := waitForFile(t, filepath.Join(jupyter, "jpserver-*-open.html"))
	must(t, json.Unmarshal([]byte(read(t, strings.TrimSuffix(opener, "-open.html")+".json")), &s))
	return s
}

// browser drives one page. Its scripts may use app, panel, cells and until.
type browser struct{ page *rod.Page }

func openBrowser(t *testing.T, chromium, url string) browser {
	launch := launcher.New().Bin(chromium).Leakless(false).UserDataDir(t.TempDir()).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	control, err := launch.Launch()
	must(t, err)
	t.Cleanup(func() { launch.Kill(); launch.Cleanup() })
	page := rod.New().ControlURL(control).MustConnect().MustPage(url).MustSetViewport(1200, 5000, 1, false).MustWaitLoad()
	return browser{page}
}

func (b browser) do(t *testing.T, script string, args ...any) string {
	t.Helper()
	result, err := b.page.Timeout(patience).Eval(`async (...args) => {
		const until = async test => { while (!await test()) await new Promise(go => setTimeout(go, 50)) }
		await until(() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel)
		const app = window.jupyterapp, panel = app.shell.currentWidget, cells = () => panel.content.widgets
		await panel.sessionContext.session.kernel.info
		`+script+`}`, args...)
	if err != nil {
		t.Fatalf("%v in %s\nThe page says: %s", err, script, b.page.MustEval(`() => document.body.innerText`))
	}
	return result.Value.String()
}

const training = `var long = nb.Must(m3g.TrainM3G(nb.Ctx, graph, m3g.Paper(), m3g.Epochs(30), m3g.Seed(7)))
%%
fmt.Println("epochs:", len(long.Losses[len(long.Losses)-1].Losses))`

func TestJupyterLab(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		testkit.Unavailable(t, err.Error())
	}
	testkit.FreshStore(t)
	lab := startLab(t)
	if !strings.HasPrefix(lab.URL, "http://127.0.0.1:") {
		t.Fatalf("it listens at %s", lab.URL)
	}
	b := openBrowser(t, chromium, lab.URL+"lab/tree/01-quick-start.ipynb?token="+lab.Token)
	const addCell = `panel.model.sharedModel.addCell({cell_type: "code", source: args[0]})
		panel.content.activeCellIndex = cells().length - 1
		const cell = cells().at(-1), said = () => JSON.stringify(cell.model.outputs.toJSON())
		const run = () => app.commands.execute("notebook:run-cell")
	`

	t.Run("it asks for the token", func(t *testing.T) {
		response, err := http.Get(lab.URL + "api/contents")
		must(t, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusForbidden {
			t.Errorf("got %s", response.Status)
		}
	})

	t.Run("the quick start draws its loss as it goes, then scores and a map", func(t *testing.T) {
		contains(t, b.do(t, `
			await app.commands.execute("notebook:clear-all-cell-outputs")
			const seen = new Set, pictures = () => [...panel.node.querySelectorAll(".jp-RenderedImage img")]
			new MutationObserver(() => pictures().forEach(i => seen.add(i.src))).observe(panel.node, {childList: true, subtree: true})
			await app.commands.execute("notebook:run-all-cells")
			const errors = cells().flatMap(c => c.model.outputs?.toJSON() ?? []).filter(o => o.output_type == "error" || o.name == "stderr")
			if (errors.length) return JSON.stringify(errors)
			const map = cells().find(c => c.model.sharedModel.getSource().includes("plotting.Map"))
			await until(() => panel.node.querySelector(".jp-OutputArea table") && map.node.querySelector(".jp-RenderedImage img")?.naturalWidth)
			await until(() => panel.node.querySelector("[class^=cityvec-map] canvas"))
			return "updates: " + (seen.size > pictures().length) + ", kernel: " + panel.sessionContext.kernelDisplayName`),
			"updates: true", "kernel: Go (cityvec)")
		for _, theme := range []string{"Dark", "Light"} {
			b.do(t, `await app.commands.execute("apputils:change-theme", {theme: args[0]})
				await until(() => document.body.dataset.jpThemeName == args[0] && !document.querySelector("#jupyterlab-splash"))`, "JupyterLab "+theme)
			b.page.MustScreenshot(filepath.Join(t.ArtifactDir(), theme+".png")) // kept by go test -artifacts
		}
	})

	t.Run("an interrupted training runs again to its end", func(t *testing.T) {
		stopped := b.do(t, addCell+`const running = run()
			await until(() => /<progress[^>]*max=\\"30/.test(said()))
			await app.commands.execute("notebook:interrupt-kernel")
			await running
			return said()`, training)
		contains(t, stopped, "interrupted", "%rm long", `"output_type":"error"`)
		lacks(t, stopped, "killed", "goroutine", "epochs: 30")
		contains(t, b.do(t, addCell+`await run(); return said()`, training), "epochs: 30")
	})

	t.Run("an interrupt also ends a loop that ignores it", func(t *testing.T) {
		stopped := b.do(t, addCell+`const running = run()
			await until(() => said().includes("looping"))
			await app.commands.execute("notebook:interrupt-kernel")
			await running
			return said()`, "%%\nfmt.Println(\"looping\")\nfor { time.Sleep(time.Second) }")
		contains(t, stopped, "interrupted")
		lacks(t, stopped, "killed")
	})

	t.Run("completion and help need no import", func(t *testing.T) {
		// gopls answers with nothing until it has loaded the packages.
		const ask = `let reply
			for (let tries = 0; tries < 30 && !reply?.includes(args[2]); tries++) {
				await new Promise(go => setTimeout(go, tries && 2000))
				reply = JSON.stringify(await panel.sessionContext.session.kernel[args[0]]({code: args[1], cursor_pos: args[1].length, detail_level: 0}))
			}
			return reply`
		for _, c := range [][3]string{
			{"requestComplete", "%%\nm3g.Trai", "TrainM3G"},
			{"requestComplete", "%%\nembedding.", "Provenance"},
			{"requestComplete", "%%\nvectors.P", "Provenance"},
			{"requestInspect", "%%\nm3g.TrainM3G", "one vector per region"},
		} {
			contains(t, b.do(t, ask, c[0], c[1], c[2]), c[2])
		}
	})
}
