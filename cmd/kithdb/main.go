// Command kithdb finds the communities and block structure of graphs larger than memory.
package main

import (
	"os"

	"github.com/kithdb/kithdb/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
