package payload

import (
	"crypto/rand"
	"strings"
	"time"
)

// ExecMacro stands for the identifier of a run in addresses and in the names of outputs.
const ExecMacro = "{{execId}}"

// NewExecID returns an identifier that sorts by time and that no other run has.
func NewExecID() string {
	return time.Now().UTC().Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:6])
}
