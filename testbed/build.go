package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
)

// Build compiles one of the project's commands, such as "cmd/fedquery", and returns the program's path.
func (b *Bed) Build(command string) (string, error) {
	program := filepath.Join(b.dir, "bin", path.Base(command))
	cmd := exec.CommandContext(b.ctx, "go", "build", "-o", program, "github.com/fedquery/fedquery/"+command)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", command, err, output)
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
