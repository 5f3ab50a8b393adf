package server

import (
	"errors"
	"io"
	"net/http"

	"github.com/fedquery/fedquery"
)

// inspection has the fields of HeFQUIN's /query-inspect, and warnings. Times are milliseconds.
type inspection struct {
	Exceptions   []string `json:"exceptions"`
	QueryMetrics struct {
		Overall     int64 `json:"overallQueryProcessingTime"`
		Planning    int64 `json:"planningTime"`
		Compilation int64 `json:"compilationTime"`
		Execution   int64 `json:"executionTime"`

		PlanningStats struct {
			Pruned []fedquery.Pruning `json:"pruned,omitempty"`
		} `json:"queryPlanningStats"`
		ExecutionStats struct {
			Rows    int64                  `json:"rows"`
			Plan    fedquery.Step          `json:"plan"`
			Members []fedquery.MemberStats `json:"members"`
		} `json:"executionStats"`
	} `json:"queryMetrics"`
	LogicalPlan      string           `json:"logicalPlan"`
	PhysicalPlan     string           `json:"physicalPlan"`
	SourceAssignment string           `json:"sourceAssignment"`
	AccessStats      map[string]int64 `json:"federationAccessStats"`
	Warnings         []string         `json:"warnings,omitempty"`
}

// inspect runs a query, and answers with its plan and figures in place of its results.
func (s *Server) inspect(w http.ResponseWriter, r *http.Request) {
	report, err := s.inspection(w, r)
	if err != nil {
		failAs(w, r, err, true)
		return
	}
	writeJSON(w, http.StatusOK, "application/sparql-results+json", report)
}

func (s *Server) inspection(w http.ResponseWriter, r *http.Request) (*inspection, error) {
	parameters, err := s.readParameters(w, r)
	if err != nil {
		return nil, err
	}
	result, done, err := s.admitRequest(r, parameters)
	if err != nil {
		return nil, err
	}
	defer done()
	report := &inspection{Exceptions: []string{}}
	if err := result.Write(io.Discard, "json"); errors.Is(err, fedquery.ErrPartial) {
		report.Exceptions = append(report.Exceptions, "PartialAnswer: "+err.Error())
	} else if err != nil {
		return nil, err
	}
	plan, stats := result.Plan(r.Context()), result.Stats()
	report.SourceAssignment, report.LogicalPlan, report.PhysicalPlan = plan.Assignment, plan.Assignment, plan.String()
	report.Warnings = result.Warnings()

	m := &report.QueryMetrics
	m.Overall, m.Planning = stats.Total.Milliseconds(), stats.Planning.Milliseconds()
	m.Execution = m.Overall - m.Planning
	m.PlanningStats.Pruned = stats.Pruned
	m.ExecutionStats.Rows, m.ExecutionStats.Plan, m.ExecutionStats.Members = stats.Rows, plan.Root, stats.Members

	var sum fedquery.MemberStats
	for _, member := range stats.Members {
		sum.Requests, sum.Retries, sum.Failures = sum.Requests+member.Requests, sum.Retries+member.Retries, sum.Failures+member.Failures
		sum.Bytes, sum.Rows = sum.Bytes+member.Bytes, sum.Rows+member.Rows
	}
	report.AccessStats = map[string]int64{
		"requests": sum.Requests, "retries": sum.Retries, "failures": sum.Failures, "bytes": sum.Bytes, "rows": sum.Rows,
	}
	return report, nil
}
