package kithdb

// These tests read the project's own source.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachSource passes every Go file of the project, but for those whose path starts with one of except.
func eachSource(t *testing.T, except []string, each func(path string, files *token.FileSet, file *ast.File)) {
	t.Helper()
	files := token.NewFileSet()
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (strings.ContainsAny(entry.Name()[:1], "._") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go" || slices.ContainsFunc(except, func(prefix string) bool { return strings.HasPrefix(path, prefix) }):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			each(path, files, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoLibraryStringSpellsAFlagOrACommand(t *testing.T) {
	flag := regexp.MustCompile(`(^|[ "(])(--[a-z]|-[koq]\b)|kithdb (ingest|discover|fit|motifs|check|drop|export|info)\b`)
	notLibrary := []string{"cmd/", "bench/", "query/cayley/cmd/", "internal/testkit/"}
	eachSource(t, notLibrary, func(path string, files *token.FileSet, file *ast.File) {
		if strings.HasSuffix(path, "_test.go") {
			return
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && flag.MatchString(literal.Value) {
				t.Errorf("%s: name the option with internal/option: %s", files.Position(literal.Pos()), literal.Value)
			}
		}
	})
}

// An if or a switch may declare what its condition tests. Any other statement there hides in the line.
func TestOneStatementALine(t *testing.T) {
	eachSource(t, nil, func(_ string, files *token.FileSet, file *ast.File) {
		for node := range ast.Preorder(file) {
			var first ast.Stmt
			switch node := node.(type) {
			case *ast.IfStmt:
				first = node.Init
			case *ast.SwitchStmt:
				first = node.Init
			}
			if assignment, ok := first.(*ast.AssignStmt); first != nil && (!ok || assignment.Tok != token.DEFINE) {
				t.Errorf("%s: put the statement on a line of its own", files.Position(first.Pos()))
			}
		}
	})
}
