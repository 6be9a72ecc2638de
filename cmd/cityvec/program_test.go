package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

// The tests start their own binary as the program, so that it can be signalled and limited.
const (
	asProgram = "CITYVEC_TEST_AS_PROGRAM"
	fileLimit = "CITYVEC_TEST_FILE_LIMIT" // in bytes, beyond which writes fail as on a full disk
	signalled = "CITYVEC_TEST_SIGNAL"     // a signal that the program gets once an epoch is done
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		testkit.ShareModels()
		testkit.Main(m)
		return
	}
	if size, err := strconv.ParseUint(os.Getenv(fileLimit), 10, 64); err == nil {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}); err != nil {
			panic(err)
		}
	}
	if signal, err := strconv.Atoi(os.Getenv(signalled)); err == nil {
		root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
			cmd.SetContext(signalAfterAnEpoch(cmd.Context(), syscall.Signal(signal)))
		}
	}
	root.AddCommand(&cobra.Command{Use: "deaf", Run: func(*cobra.Command, []string) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
		time.Sleep(time.Minute)
	}})
	main()
}

func signalAfterAnEpoch(ctx context.Context, signal syscall.Signal) context.Context {
	return progress.WithHook(ctx, func(e progress.Event) {
		if e.Unit == "epochs" && e.Done > 0 && e.Done < e.Total && ctx.Err() == nil {
			_ = syscall.Kill(os.Getpid(), signal)
			<-ctx.Done()
		}
	})
}

// job is one call of embed, with a store and an output of its own.
type job struct {
	t         *testing.T
	args      []string
	home, out string
}

func newJob(t *testing.T, city, flags string) job {
	out := filepath.Join(t.TempDir(), "vectors.csv")
	return job{t, append(strings.Fields(flags), city, "--seed", "1", "-o", out), t.TempDir(), out}
}

func program(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

func (j job) command(env ...string) *exec.Cmd {
	cmd := program(j.t, append([]string{"embed"}, j.args...)...)
	cmd.Env = append(append(cmd.Env, "CITYVEC_HOME="+j.home), env...)
	return cmd
}

// run returns the exit code and all that the program said.
func (j job) run(env ...string) (code int, said string) {
	cmd := j.command(env...)
	output, _ := cmd.CombinedOutput() // the code tells of any failure
	return cmd.ProcessState.ExitCode(), string(output)
}

// vectors runs the job to its end, and returns the file that it wrote.
func (j job) vectors(env ...string) string {
	j.t.Helper()
	if code, said := j.run(env...); code != 0 {
		j.t.Fatalf("%v with %v ended with %d: %s", j.args, env, code, said)
	}
	return j.output()
}

func (j job) output() string {
	j.t.Helper()
	content, err := os.ReadFile(j.out)
	j.check(err)
	return string(content)
}

// stored lists the entries of the job's store that match a pattern.
func (j job) stored(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(j.home, "runs", pattern))
	j.check(err)
	return paths
}

func (j job) check(err error) {
	j.t.Helper()
	if err != nil {
		j.t.Fatal(err)
	}
}
