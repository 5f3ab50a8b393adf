package fetch

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// call is one use of a web API.
type call struct {
	arguments map[string]rdf.Term
	// bodyFile is "" for the described body.
	bodyFile string
}

// String names the call in messages.
func (c call) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		words = append(words, fmt.Sprintf("%s=%q", name, c.arguments[name].Value()))
	}
	return strings.TrimSpace(strings.Join(append(words, c.bodyFile), " "))
}

// calls returns one call for each distinct set of values and each body. It finds every fault before any is made.
func (j *Job) calls(parameters []members.Parameter) (calls []call, err error) {
	bodies, err := filesIn(j.Bodies)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, values := range j.Values {
		arguments, err := typed(values, parameters)
		if err != nil {
			return nil, err
		}
		for _, body := range bodies {
			if c := (call{arguments, body}); !seen[c.String()] {
				calls, seen[c.String()] = append(calls, c), true
			}
		}
	}
	return calls, nil
}

// typed gives each value the datatype of its parameter.
func typed(values map[string]string, parameters []members.Parameter) (map[string]rdf.Term, error) {
	arguments, names := map[string]rdf.Term{}, []string{}
	for _, parameter := range parameters {
		names = append(names, parameter.Name)
		if value, given := values[parameter.Name]; given && parameter.Datatype != "" {
			arguments[parameter.Name] = rdf.Literal(value, parameter.Datatype)
		} else if given {
			arguments[parameter.Name] = rdf.String(value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return nil, diag.Errorf("the member has no parameter %q; it has %q", name, names)
		}
	}
	return arguments, nil
}

// filesIn expands directories, without their hidden files. For no paths it returns "".
func filesIn(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		return []string{""}, nil
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, diag.Errorf("cannot read a body: %v", err)
		}
		if !info.IsDir() {
			files = append(files, filepath.Clean(root))
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := err == nil && path != "." && strings.HasPrefix(entry.Name(), "."); {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err == nil && !hidden && !entry.IsDir():
				files = append(files, filepath.Join(root, path))
			}
			return err
		})
		if err != nil {
			return nil, diag.Errorf("cannot read the bodies in %s: %v", root, err)
		} else if len(files) == before {
			return nil, diag.Errorf("the directory %s has no file to send", root)
		}
	}
	return files, nil
}
