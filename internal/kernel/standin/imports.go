package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// fixImports does the work of goimports from a fixed table of names. The real one searches the
// module cache, which takes seconds and may pick any package that is called "eval".
func fixImports(file string) error {
	table, err := os.ReadFile(template("packages.json"))
	if err != nil {
		return err
	}
	var known map[string]string
	if err := json.Unmarshal(table, &known); err != nil {
		return err
	}
	source, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	fixed, err := withImports(file, string(source), known)
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(fixed), 0o600)
}

// withImports returns source with exactly the imports that it uses. known maps names to paths.
func withImports(filename, source string, known map[string]string) (string, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, filename, source, 0)
	if err != nil {
		return "", err
	}
	for _, spec := range file.Imports {
		// A mistyped package of ours is never looked for on the network, where it would be a stranger's.
		if imported := importedPath(spec); strings.HasPrefix(imported, known["cityvec"]+"/") && known[path.Base(imported)] != imported {
			return "", fmt.Errorf("%s: cityvec has no public package %s", positions.Position(spec.Pos()), spec.Path.Value)
		}
	}
	body := file.Name.End()
	for _, declaration := range file.Decls {
		if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			body = d.End()
		}
	}
	lines := strings.Join(importLines(file, known), "\n")
	return fmt.Sprintf("package %s\n\nimport (\n%s\n)\n%s", file.Name, lines, source[positions.Position(body).Offset:]), nil
}

func importLines(file *ast.File, known map[string]string) []string {
	missing := qualifiers(file)
	var lines, doubtful []string
	for _, spec := range file.Imports {
		importPath := importedPath(spec)
		name, line := assumedName(importPath), spec.Path.Value
		if spec.Name != nil {
			name, line = spec.Name.Name, spec.Name.Name+" "+line
		}
		switch {
		case missing[name] || name == "_" || name == ".":
			lines = append(lines, line)
			delete(missing, name)
		case spec.Name == nil && known[name] != importPath:
			doubtful = append(doubtful, line)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		if importPath, found := known[name]; found {
			lines = append(lines, fmt.Sprintf("%s %q", name, importPath))
			delete(missing, name)
		}
	}
	if len(missing) > 0 { // a package may be called something that its path does not suggest
		lines = append(lines, doubtful...)
	}
	return lines
}

func importedPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

// qualifiers returns each x of an x.Y where the file does not declare x.
func qualifiers(file *ast.File) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok && x.Obj == nil && selector.Sel.IsExported() {
				names[x.Name] = true
			}
		}
		return true
	})
	return names
}

var versionSuffix = regexp.MustCompile(`[./]v\d+$`)

func assumedName(importPath string) string {
	return strings.TrimPrefix(path.Base(versionSuffix.ReplaceAllString(importPath, "")), "go-")
}
