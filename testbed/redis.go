package testbed

import (
	"context"
	"net"
	"path/filepath"
	"strings"

	"github.com/fedquery/fedquery/testbed/install"
)

// Redis is Debian's redis-server. It starts empty and saves nothing.
var Redis = register(&Server{
	Name:    "redis",
	Port:    18330,
	Install: func(ctx context.Context) (string, error) { return install.Unpacked(ctx, "redis-server", "redis-tools") },
	Start: func(ctx context.Context, l *Launch) error {
		if err := l.Spawn("env", redisArguments(l.Installed, l.Port)...); err != nil {
			return err
		}
		return l.Await(ctx, func() error { return listens(l.Host) })
	},
})

// redisArguments are those with which env runs the unpacked server.
func redisArguments(installed, port string) []string {
	libraries, _ := filepath.Glob(installed + "/usr/lib/*-linux-*")
	return []string{
		"LD_LIBRARY_PATH=" + strings.Join(libraries, ":"), installed + "/usr/bin/redis-server",
		"--bind", "127.0.0.1", "--port", port, "--save", "",
	}
}

func listens(host string) error {
	connection, err := net.Dial("tcp", host)
	if err != nil {
		return err
	}
	return connection.Close()
}
