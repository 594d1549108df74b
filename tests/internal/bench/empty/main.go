// Command empty is the floor: the least that any Go program costs.
package main

func main() {}
