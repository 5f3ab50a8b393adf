package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	decimal   = regexp.MustCompile(`^\d+\.\d+$`)
	timestamp = regexp.MustCompile(`^([\d-]+) ([\d:]+)\+00$`)
)

// plain spells a value of either side in one way: an IRI as its key, a decimal without trailing zeros, a time as in XML.
func plain(value string) string {
	switch {
	case strings.HasPrefix(value, base):
		return value[strings.LastIndexByte(value, '/')+1:]
	case decimal.MatchString(value):
		return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	}
	return timestamp.ReplaceAllString(value, "${1}T${2}Z")
}

// sameAnswers compares the rows of all runners, and their order if the query has one. It returns the rows of a run.
func (q query) sameAnswers(runners []runner) (rows int, err error) {
	numbers := []int{1}
	if q.parameters(1) != nil {
		numbers = []int{1, 22, 333, 4444, mostNumber}
	}
	for _, number := range numbers {
		answers := make([][]string, len(runners))
		for i, run := range runners {
			answers[i], err = q.answer(run, number)
			if err != nil {
				return 0, err
			}
			if !slices.Equal(answers[i], answers[0]) {
				return 0, fmt.Errorf("the answers for %d differ: %d rows from fedquery, %.200s; %d by hand, %.200s", number,
					len(answers[0]), strings.Join(answers[0], "; "), len(answers[i]), strings.Join(answers[i], "; "))
			}
		}
		rows += len(answers[0])
	}
	if rows == 0 {
		return 0, errors.New("the answers are empty")
	}
	return rows / len(numbers), nil
}

func (q query) answer(run runner, number int) (lines []string, err error) {
	err = run(number, func(row []string) {
		var line string
		for _, value := range row {
			line += plain(value) + "\t"
		}
		lines = append(lines, line)
	})
	if !strings.Contains(q.sparql, "ORDER BY") {
		slices.Sort(lines)
	}
	return lines, err
}
