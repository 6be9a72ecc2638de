package kernel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

var (
	goBlock    = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	importLine = regexp.MustCompile(`(?ms)^import (\(.*?^\)|[^\n]*)`)
	download   = regexp.MustCompile(`"us-county:`)
)

// programsOf turns a page's Go into programs. A block with a package clause is one as it stands.
// The others are cells, which share their declarations and run in order.
func programsOf(page string) (programs []string) {
	var imports, declarations, bodies string
	for _, block := range goBlock.FindAllStringSubmatch(page, -1) {
		if strings.HasPrefix(block[1], "package ") {
			programs = append(programs, block[1])
			continue
		}
		above, below, _ := strings.Cut(block[1], "%%\n")
		imports += strings.Join(importLine.FindAllString(above, -1), "\n") + "\n"
		declarations += importLine.ReplaceAllString(above, "")
		bodies += "func() {\n" + below + "}()\n"
	}
	if bodies != "" {
		programs = append(programs, fmt.Sprintf("package main\n%s\n%s\nfunc main() {\n%s}\n", imports, declarations, bodies))
	}
	return programs
}

func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	if err != nil {
		testkit.SkipIfModelUnreachable(t, string(said))
		t.Fatalf("%s: %v\n%s", cmd, err, said)
	}
	return string(said)
}

// The pages' imports are filled in by the kernel's own program and table, as a cell's are.
func TestTheCodeInTheDocsRuns(t *testing.T) {
	testkit.ShareModels()
	testkit.FreshStore(t)
	t.Setenv("CITYVEC_TOOLS", t.TempDir())
	t.Setenv("CITYVEC_CELL", libraryPath("cell"))
	if err := writeCellModule(strings.Fields(runIn(t, ".", "go", "list", "std"))); err != nil {
		t.Fatal(err)
	}
	runIn(t, ".", "go", "build", "-o", libraryPath("goimports"), "./standin")

	pages, _ := filepath.Glob(testkit.Root("docs", "*.md"))
	readme, _ := filepath.Glob(testkit.Root("*.md"))
	found := 0
	for _, page := range append(readme, pages...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, program := range programsOf(string(text)) {
			found++
			t.Run(filepath.Base(page), func(t *testing.T) {
				dir := t.TempDir()
				source, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "page")
				if err := writeFile(source, program); err != nil {
					t.Fatal(err)
				}
				if !strings.Contains(string(text), program) {
					runIn(t, dir, libraryPath("goimports"), "-w", source)
				}
				runIn(t, testkit.Root(), "go", "build", "-ldflags=-s -w", "-o", binary, source)
				if download.MatchString(program) {
					t.Setenv("CITYVEC_MIRROR", testkit.Shared(t, "mirror"))
				}
				runIn(t, dir, binary)
			})
		}
	}
	if found == 0 {
		t.Error("no page has Go code")
	}
}
