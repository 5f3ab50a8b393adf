// Fedquery answers one SPARQL query over many sources. Run "fedquery help" for its commands.
//
// The command is flags and printing; the work is the library's. Each subcommand has a file that registers it.
package main
