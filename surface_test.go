package kithdb

// These tests hold what go doc shows of the API.

import (
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

const module = "github.com/kithdb/kithdb"

// apiPackages returns the types of the packages that docs/embedding.md calls the API, the root first.
func apiPackages(t *testing.T) (packages []*types.Package) {
	paths := []string{module, module + "/query/web", module + "/query/gonumgraph"}
	listed, err := exec.Command(Program(t, "go"), append([]string{"list", "-export", "-f", "{{.Export}}"}, paths...)...).Output()
	Check(t, err)
	for i, file := range strings.Split(strings.TrimSpace(string(listed)), "\n") {
		exports := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) })
		packages = append(packages, Must(exports.Import(paths[i])))
	}
	return packages
}

// A reach follows all that a host can get at from an exported name.
type reach struct {
	*testing.T
	seen map[types.Type]bool
}

func (r reach) object(from string, o types.Object) {
	if field, ok := o.(*types.Var); o.Exported() || ok && field.Embedded() {
		r.follow(from+"."+o.Name(), o.Type())
	}
}

func (r reach) follow(from string, to types.Type) {
	if r.seen[to] {
		return
	}
	r.seen[to] = true
	switch to := types.Unalias(to).(type) {
	case *types.Named:
		for argument := range to.TypeArgs().Types() {
			r.follow(from, argument)
		}
		if to.Obj().Pkg() == nil || !strings.HasPrefix(to.Obj().Pkg().Path(), module) {
			return
		}
		if strings.Contains(to.Obj().Pkg().Path(), "/internal/") {
			r.Errorf("%s names %s", from, to)
		}
		for method := range to.Methods() {
			r.object(from, method)
		}
		r.follow(from, to.Underlying())
	case *types.Struct:
		for field := range to.Fields() {
			r.object(from, field)
		}
	case *types.Interface:
		for method := range to.Methods() {
			r.object(from, method)
		}
	case *types.Signature:
		r.follow(from, to.Params())
		r.follow(from, to.Results())
	case *types.Tuple:
		for v := range to.Variables() {
			r.follow(from, v.Type())
		}
	case *types.Map:
		r.follow(from, to.Key())
		r.follow(from, to.Elem())
	case interface{ Elem() types.Type }:
		r.follow(from, to.Elem())
	}
}

func TestNoSignatureNamesAnInternalType(t *testing.T) {
	t.Parallel()
	for _, p := range apiPackages(t) {
		r := reach{t, map[types.Type]bool{}}
		for _, name := range p.Scope().Names() {
			r.object(p.Name(), p.Scope().Lookup(name))
		}
	}
}

func TestGoDocShowsEveryCall(t *testing.T) {
	t.Parallel()
	root := apiPackages(t)[0]
	for _, name := range []string{"DB", "Fit", "Graph"} {
		for method := range types.NewMethodSet(types.NewPointer(root.Scope().Lookup(name).Type())).Methods() {
			if method.Obj().Exported() && method.Obj().Pkg() != root {
				t.Errorf("%s.%s is only promoted, so go doc does not show it", name, method.Obj().Name())
			}
		}
	}
}

func TestGoDocLeadsToTheFieldsOfEveryAlias(t *testing.T) {
	t.Parallel()
	enumerations := map[string]bool{"Direction": true, "Header": true}
	eachSource(t, nil, func(path string, _ *token.FileSet, file *ast.File) {
		if filepath.Dir(path) != "." {
			return
		}
		for _, declaration := range file.Decls {
			group, ok := declaration.(*ast.GenDecl)
			if !ok || group.Tok != token.TYPE {
				continue
			}
			for _, spec := range group.Specs {
				alias := spec.(*ast.TypeSpec)
				link := "[" + types.ExprString(alias.Type) + "]"
				if alias.Assign.IsValid() && !enumerations[alias.Name.Name] && !strings.Contains(group.Doc.Text()+alias.Doc.Text(), link) {
					t.Errorf("the comment of %s lacks the link %s", alias.Name, link)
				}
			}
		}
	})
}
