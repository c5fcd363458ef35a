package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

var action = os.Args[1]

func main() {
	var allocations []string
	switch action {
	case "echo":
		io.Copy(os.Stdout, os.Stdin)
	case "arguments":
		fmt.Println(strings.Join(os.Args[2:], "\n"))
	case "exit":
		code, _ := strconv.Atoi(os.Args[2])
		os.Exit(code)
	case "read":
		if _, err := os.ReadFile(os.Args[2]); err != nil {
			panic(err)
		}
	case "busy_loop":
		for {
		}
	case "print_forever":
		for {
			fmt.Println(strings.Repeat("x", 9999))
		}
	case "allocate":
		for {
			allocations = append(allocations, strings.Repeat("x", 1_000_000))
		}
	default:
		panic("no such action")
	}
}
