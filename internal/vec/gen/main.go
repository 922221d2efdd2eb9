// Command gen writes the assembly of package vec. It is a module of its own, so that users need no avo.
// Each kernel does, eight lanes at a time, exactly what its portable form does.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!purego")
	prefetch()
	addRows()
	reductions()
	elementwise()
	exponentials()
	messages()
	share()
	expect()
	build.Generate()
}
