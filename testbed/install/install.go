package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Maven installs group:artifact:version coordinates with their dependencies and returns a Java class path.
func Maven(ctx context.Context, coordinates ...string) (string, error) {
	if err := Debian(ctx, "mvn", "maven"); err != nil {
		return "", err
	}
	dir, err := cached("maven", coordinates, func(dir string) error {
		var pom strings.Builder
		pom.WriteString("<project><modelVersion>4.0.0</modelVersion><groupId>testbed</groupId>" +
			"<artifactId>tool</artifactId><version>0</version><dependencies>")
		for _, coordinate := range coordinates {
			parts := strings.Split(coordinate, ":")
			if len(parts) != 3 {
				return fmt.Errorf("%q is not group:artifact:version", coordinate)
			}
			fmt.Fprintf(&pom, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>",
				parts[0], parts[1], parts[2])
		}
		pom.WriteString("</dependencies></project>")
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom.String()), 0o644); err != nil {
			return err
		}
		return run(ctx, dir, "mvn", "--quiet", "--batch-mode", "-DoutputDirectory=lib", "-DincludeScope=runtime",
			"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies")
	})
	return filepath.Join(dir, "lib", "*"), err
}

// NPM installs name@version packages and returns their node_modules folder.
func NPM(ctx context.Context, packages ...string) (string, error) {
	if err := Debian(ctx, "npm", "npm"); err != nil {
		return "", err
	}
	dir, err := cached("npm", packages, func(dir string) error {
		flags := []string{"install", "--prefix", dir, "--no-audit", "--no-fund", "--ignore-scripts", "--omit=optional"}
		return run(ctx, dir, "npm", append(flags, packages...)...)
	})
	return filepath.Join(dir, "node_modules"), err
}

// PyPI installs name==version packages and returns a folder for PYTHONPATH, with their programs in bin.
func PyPI(ctx context.Context, packages ...string) (string, error) {
	if err := Debian(ctx, "pip3", "python3-pip"); err != nil {
		return "", err
	}
	return cached("pypi", packages, func(dir string) error {
		return run(ctx, dir, "pip3", append([]string{"install", "--quiet", "--target", dir}, packages...)...)
	})
}

// Conda installs name=version packages of conda-forge and returns the folder of their programs. It needs micromamba.
func Conda(ctx context.Context, packages ...string) (string, error) {
	dir, err := cached("conda", packages, func(dir string) error {
		flags := []string{"create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix", filepath.Join(dir, "env")}
		return run(ctx, dir, "micromamba", append(flags, packages...)...)
	})
	return filepath.Join(dir, "env", "bin"), err
}

// apt runs one transaction at a time.
var apt sync.Mutex

// Debian installs a system package, unless program is on the PATH already. Installing needs root.
func Debian(ctx context.Context, program, pkg string) error {
	if _, err := exec.LookPath(program); err == nil {
		return nil
	}
	if os.Geteuid() != 0 {
		return fmt.Errorf("%s is not on the PATH; on Debian, run: sudo apt-get install %s", program, pkg)
	}
	apt.Lock()
	defer apt.Unlock()
	if err := run(ctx, "", "apt-get", "update", "--quiet"); err != nil {
		return err
	}
	return run(ctx, "", "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--quiet",
		"--no-install-recommends", "-o", "DPkg::Lock::Timeout=300", pkg)
}

// Unpacked returns a folder with the files of Debian packages, and of those dependencies that the machine lacks.
// Unlike installing a server's package, that adds no user and starts no service.
func Unpacked(ctx context.Context, packages ...string) (string, error) {
	dir, err := cached("debian", packages, func(dir string) error {
		apt.Lock()
		defer apt.Unlock()
		if os.Geteuid() == 0 {
			if err := run(ctx, "", "apt-get", "update", "--quiet"); err != nil {
				return err
			}
		}
		if err := os.Mkdir(filepath.Join(dir, "partial"), 0o755); err != nil {
			return err
		}
		flags := []string{
			"install", "--download-only", "--reinstall", "--yes", "--quiet", "--no-install-recommends",
			"-o", "Debug::NoLocking=true", "-o", "Dir::Cache::archives=" + dir,
		}
		if err := run(ctx, dir, "apt-get", append(flags, packages...)...); err != nil {
			return err
		}
		archives, err := filepath.Glob(filepath.Join(dir, "*.deb"))
		for _, archive := range archives {
			err = errors.Join(err, run(ctx, dir, "dpkg-deb", "--extract", archive, "root"))
		}
		return err
	})
	return filepath.Join(dir, "root"), err
}

// cached returns the folder of a set of packages, after calling fill unless an earlier call has finished.
func cached(registry string, packages []string, fill func(dir string) error) (string, error) {
	root := os.Getenv("FEDQUERY_TOOLS")
	if root == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(cache, "fedquery-tools")
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	list := strings.Join(packages, " ")
	sum := sha256.Sum256([]byte(list))
	label := strings.NewReplacer(":", "-", "@", "-", "==", "-", "=", "-").Replace(path.Base(packages[0]))
	dir := filepath.Join(root, fmt.Sprintf("%s-%s-%x", registry, label, sum[:4]))

	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	marker := filepath.Join(dir, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("installing %s: %w", list, err)
	}
	return dir, os.WriteFile(marker, []byte(list+"\n"), 0o644)
}

func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
