// Prints each use of a name that go/types has resolved, with its target if that is a member or a package's name in the repo.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	var paths []string
	json.NewDecoder(os.Stdin).Decode(&paths)
	root, _ := os.Getwd()
	files := token.NewFileSet()
	packages := map[string][]*ast.File{}
	for _, path := range paths {
		isBuilt, _ := build.Default.MatchFile(filepath.Dir(path), filepath.Base(path))
		if file, err := parser.ParseFile(files, filepath.Join(root, path), nil, 0); isBuilt && err == nil {
			key := filepath.Dir(path) + " " + file.Name.Name
			packages[key] = append(packages[key], file)
		}
	}
	config := types.Config{Importer: importer.ForCompiler(files, "source", nil), Error: func(error) {}}
	for name, parsed := range packages {
		info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
		config.Check(name, files, parsed, info)
		for ident, object := range info.Uses {
			// An embedded field is renamed with its type, so it counts as that.
			if field, ok := object.(*types.Var); ok && field.Embedded() {
				embedded := field.Type()
				if pointer, ok := embedded.(*types.Pointer); ok {
					embedded = pointer.Elem()
				}
				if named, ok := embedded.(*types.Named); ok {
					object = named.Obj()
				}
			}
			targets := []string{}
			home, inRepo := strings.CutPrefix(files.Position(object.Pos()).Filename, root+"/")
			_, isType := object.(*types.TypeName)
			_, isParameter := object.Type().(*types.TypeParam)
			if inRepo && (object.Parent() == nil || object.Parent() == object.Pkg().Scope() || isType && !isParameter) {
				if _, isLabel := object.(*types.Label); !isLabel {
					targets = append(targets, fmt.Sprint(home, ":", files.Position(object.Pos()).Line))
				}
			}
			at := files.Position(ident.Pos())
			json.NewEncoder(os.Stdout).Encode(map[string]any{
				"path": at.Filename[len(root)+1:], "line": at.Line, "name": ident.Name, "targets": targets,
			})
		}
	}
}
