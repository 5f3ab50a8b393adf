// Package planner turns a query's algebra into a plan. It knows no protocol, only what members say of themselves.
//
//	algebra ── sources ──▶ logical plan ── rules ──▶ logical plan ── physical ──▶ plan
//	              │                                       │              │
//	              └────────────────── stats ──────────────┴──────────────┘
//
// Package sources puts every triple pattern at the members that may match it. Package rules moves work into the
// requests. Package stats asks for the sizes that can change a join order, and package physical chooses that order.
// planner.go has this pipeline, and rules/rules.go lists the rules.
//
// It is part of the engine's inside and may change in any release.
package planner
