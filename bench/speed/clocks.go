package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cityvec/cityvec/internal/kernel"
)

var (
	scratch   string // holds generated cities, outputs and stores
	peakBytes int64  // the most memory that any process has held since it was reset
)

func emptyStore() { must(0, os.Setenv("CITYVEC_HOME", must(os.MkdirTemp(scratch, "home")))) }

func seconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

func output(cmd *exec.Cmd) string {
	var said strings.Builder
	cmd.Stderr = &said
	printed, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, &said)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	peakBytes = max(peakBytes, peak)
	return string(printed)
}

// process times a command from its start to its end.
func process(cmd *exec.Cmd) float64 { return seconds(func() { output(cmd) }) }

// reported returns the number that a command prints last.
func reported(cmd *exec.Cmd) float64 {
	words := strings.Fields(output(cmd))
	return must(strconv.ParseFloat(words[len(words)-1], 64))
}

func cityvec(args ...string) *exec.Cmd { return exec.Command("bin/cityvec", args...) }

// python runs a peer. PEER_PYTHON_<SCRIPT> names another interpreter for one that needs its own environment.
func python(script string, args ...string) *exec.Cmd {
	program := cmp.Or(os.Getenv("PEER_PYTHON_"+strings.ToUpper(script)), os.Getenv("CITYVEC_PEER_PYTHON"), "python3")
	return exec.Command(program, append([]string{filepath.Join("bench", script+".py")}, args...)...)
}

// cells returns the time of the last of some notebook cells.
func cells(sources ...string) float64 {
	jupyter := "JUPYTER_DATA_DIR=" + filepath.Join(scratch, "jupyter")
	install := cityvec("kernel", "install")
	install.Env = append(os.Environ(), jupyter)
	output(install)
	run := exec.Command(kernel.Python(), append([]string{"bench/cell_time.py"}, sources...)...)
	run.Env = install.Env
	defer func() { peakBytes = 0 }() // that of the compiler says nothing
	return reported(run)
}

// benchmark returns one figure of a Go benchmark, for work that has no public call of its own.
func benchmark(pkg, name, unit string) float64 {
	binary := filepath.Join(scratch, "benchmark")
	output(exec.Command("go", "test", "-c", "-o", binary, pkg))
	peakBytes = 0
	printed := output(exec.Command(binary, "-test.run=^$", "-test.benchtime=1x", "-test.bench="+name+"$"))
	return must(strconv.ParseFloat(regexp.MustCompile(`([\d.]+) ` + unit).FindStringSubmatch(printed)[1], 64))
}

// transformers returns PyTorch's time for one job of bench/encoders_torch.py, after it has loaded the model.
func transformers(job map[string]any) float64 {
	cmd := python("encoders_torch")
	cmd.Stdin = bytes.NewReader(must(json.Marshal([]any{job})))
	var results []struct{ Seconds float64 }
	must(0, json.Unmarshal([]byte(output(cmd)), &results))
	return results[0].Seconds
}
