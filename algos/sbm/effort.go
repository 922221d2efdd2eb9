package sbm

// This file says how hard a fit tries.

// An effort bounds the work of a fit.
type effort struct {
	attempts   int     // that start from one block
	rounds     int     // the most in an attempt
	idle       int     // so many rounds in a row with little gain end it
	fullRounds bool    // an attempt has its rounds even if it comes to the result of an earlier one
	gain       float64 // what is little, as a share of the saving against one block
	settling   float64 // the share of the nodes that may still move when a search's labels count as settled
	settled    float64 // the same in the last passes; a few always do
}

// A graph with fewer edges than smallGraph is searched in a second or two, and so gets more effort.
const smallGraph = 100_000

func effortFor(edges int64) effort {
	if edges < smallGraph {
		return effort{attempts: 2, rounds: 8, idle: 4, fullRounds: true, gain: 0.001, settling: 0.001, settled: 0.001}
	}
	return effort{attempts: 1, rounds: 4, idle: 2, gain: 0.01, settling: 0.02, settled: 0.004}
}
