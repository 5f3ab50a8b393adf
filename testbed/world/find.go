package world

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Reference returns the folder of public suites and data: $FEDQUERY_REFERENCE, or ../shared from the project's root.
func Reference() (string, error) {
	reference := os.Getenv("FEDQUERY_REFERENCE")
	if reference == "" {
		reference = filepath.Join("..", "shared")
	}
	if filepath.IsAbs(reference) {
		return reference, nil
	}
	root, err := ProjectRoot()
	return filepath.Join(root, reference), err
}

// Find locates the data, which is data/world in the [Reference] folder.
func Find() (Data, error) {
	reference, err := Reference()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(reference, "data", "world")
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("the world data is missing; docs/testing.md says where it is published, and "+
			"FEDQUERY_REFERENCE names the folder that holds data/world: %w", err)
	}
	return Data(dir), nil
}

// ProjectRoot is the nearest folder that holds cmd/fedquery, from the working directory upwards.
func ProjectRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "fedquery")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("run this inside a clone of fedquery")
		}
		dir = parent
	}
}
