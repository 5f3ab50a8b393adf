// Package agent offers a federation to language models, as three tools of the Model Context Protocol.
//
// The tools only read. Their replies are JSON of a bounded size, in which members' text stands only inside strings.
package agent
