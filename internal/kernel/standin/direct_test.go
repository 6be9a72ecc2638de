package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyOrdinaryCellsSkipGoBuild(t *testing.T) {
	if !linksItself {
		t.Skip("here every cell goes through go build")
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"GOROOT": strings.TrimSpace(string(goroot)), "CITYVEC_CELL": t.TempDir(), "GOFLAGS": "", "GOWORK": ""} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	write(t, template("go.mod"), "module cell\n\ngo 1.27\n")
	write(t, template("go.sum"), "")
	write(t, template("everything/main.go"), "package main\n\nimport _ \"strconv\"\n\nfunc main() {}\n")
	if err := startModule(); err != nil {
		t.Fatal(err)
	}
	cell := func(imports, value string) error {
		write(t, "main.go", "package main\n\nimport (\"fmt\"; "+imports+")\n\nfunc main() { fmt.Print("+value+") }\n")
		return build([]string{"build", "-o", "./program"})
	}
	check := func(why, imports, value, want string, direct bool) {
		t.Helper()
		if err := cell(imports, value); err != nil {
			t.Fatal(why, err)
		}
		got, _ := exec.Command("./program").Output()
		stamp, _ := exec.Command(realGo(), "tool", "buildid", "./program").Output()
		if unstamped := strings.TrimSpace(string(stamp)) == ""; string(got) != want || unstamped != direct {
			t.Errorf("%s: printed %q, and built directly is %v", why, got, unstamped)
		}
	}
	check("the first cell", "", "1", "1", false)
	check("a later cell", `"strconv"`, "strconv.Itoa(2)", "2", true)
	check("a new import", `"html"`, `html.EscapeString("<")`, "&lt;", false)
	check("that import again", `"html"`, `html.EscapeString(">")`, "&gt;", true)
	if err := cell("", "nothing"); err == nil || !strings.Contains(err.Error(), "./main.go:5:25: undefined: nothing") {
		t.Errorf("a mistake gives %v", err)
	}
	write(t, packageList(), "packagefile fmt=gone\n")
	check("an emptied build cache", "", "3", "3", false)
	for _, value := range []string{"4", "5"} {
		write(t, "own/own.go", "package own\n\nconst N = "+value+"\n")
		check("the user's package", `"cell/own"`, "own.N", value, false)
	}
	write(t, "go.mod", "module cell\n\ngo 1.26\n")
	check("an edited go.mod", "", "6", "6", false)
}
