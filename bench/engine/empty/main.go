// Command empty does nothing. Its run time is the floor for that of any Go command.
package main

func main() {}
