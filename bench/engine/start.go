package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/fedquery/fedquery/testbed"
)

// mostSlowdown is the limit on the time to start, divided by that of the commit of -against.
const mostSlowdown = 1.25

func (r rig) start() error {
	programs := []string{r.fedquery, r.empty}
	if *against != "" {
		baseline, err := testbed.BuildCommit(context.Background(), *against, filepath.Join(r.dir, "baseline"))
		if err != nil {
			return err
		}
		programs = append(programs, baseline)
	}
	wall, cpu, err := timeStarts(programs)
	if err != nil {
		return err
	}
	fmt.Printf("start: %v for a query with no member, %v for an empty Go program: %.1f times\n",
		wall[0], wall[1], wall[0].Seconds()/wall[1].Seconds())
	if *against == "" {
		return nil
	}
	slowdown := wall[0].Seconds() / wall[2].Seconds()
	fmt.Printf("start: %v at %s: now %.2f times (target: at most %v); CPU time %v and %v: %.2f times\n",
		wall[2], *against, slowdown, mostSlowdown, cpu[2], cpu[0], cpu[0].Seconds()/cpu[2].Seconds())
	if slowdown > mostSlowdown {
		return fmt.Errorf("the start is too much slower than at %s", *against)
	}
	return nil
}

// timeStarts lets the programs take turns, and returns their median times.
func timeStarts(programs []string) (wall, cpu []time.Duration, err error) {
	const runs = 201
	walls, cpus := make([][]time.Duration, len(programs)), make([][]time.Duration, len(programs))
	for range runs {
		for i, program := range programs {
			cmd, began := exec.Command(program, "query", "-e", "SELECT (1 + 1 AS ?x) {}"), time.Now()
			if err := cmd.Run(); err != nil {
				return nil, nil, err
			}
			walls[i] = append(walls[i], time.Since(began))
			cpus[i] = append(cpus[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	for i := range programs {
		slices.Sort(walls[i])
		slices.Sort(cpus[i])
		wall, cpu = append(wall, walls[i][runs/2]), append(cpu, cpus[i][runs/2])
	}
	return wall, cpu, nil
}
