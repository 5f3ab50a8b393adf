package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/fedquery/fedquery/testbed/world"
)

// Build compiles one of the project's commands, such as "cmd/fedquery", and returns the program's path.
func (b *Bed) Build(command string) (string, error) {
	return Build(b.ctx, command, filepath.Join(b.dir, "bin"))
}

// Build is [Bed.Build] without a Bed. The program goes into dir.
func Build(ctx context.Context, command, dir string) (string, error) {
	root, err := world.ProjectRoot()
	if err != nil {
		return "", err
	}
	return Compile(ctx, filepath.Join(root, command), dir)
}

// BuildCommit compiles the fedquery command of a commit in the project's history. Its source and it go into dir.
func BuildCommit(ctx context.Context, commit, dir string) (string, error) {
	root, err := world.ProjectRoot()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	archive := filepath.Join(dir, "source.tar")
	for _, args := range [][]string{
		{"git", "-C", root, "archive", "--output", archive, "--end-of-options", commit},
		{"tar", "-xf", archive, "-C", dir},
	} {
		if output, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w: %s", args[0], err, output)
		}
	}
	return Compile(ctx, filepath.Join(dir, "cmd", "fedquery"), dir)
}

// Compile builds the program whose source is in a folder. It does so from there, so with that module's dependencies.
func Compile(ctx context.Context, source, dir string) (string, error) {
	program := filepath.Join(dir, filepath.Base(source))
	cmd := exec.CommandContext(ctx, "go", "build", "-o", program, ".")
	cmd.Dir = source
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", source, err, output)
	}
	return program, nil
}

// WriteDescription saves a description with its members moved to hosts, and returns the file's path.
func (b *Bed) WriteDescription(description string, hosts Hosts) (string, error) {
	file, err := os.CreateTemp(b.dir, "federation-*.ttl")
	if err != nil {
		return "", err
	}
	if _, err := file.WriteString(hosts.Relocate(description)); err != nil {
		_ = file.Close()
		return "", err
	}
	return file.Name(), file.Close()
}
