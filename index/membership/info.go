// Package membership is a fit on disk: rows by node, roaring member sets by community, and the parameters that give
// a link its probability. It does not know how the fit was made.
package membership

import "time"

// Kind is the kind of a fit's artefact.
const Kind = "fit"

// The key families of a fit, in the order in which they are written.
const (
	familyLineages  = 'A'
	familyChildren  = 'C' // lists for the communities of level 1, then for those of level 2, and so on
	familyBetween   = 'L'
	familyRows      = 'N'
	familyRankings  = 'P'
	familyMembers   = 'R' // on level 0, list k has the cover of community k, and list Numbers+k the other rows that name it
	familySummaries = 'S' // level after level
	familyTrace     = 'T'
	familyState     = 'U'
	familyBlocks    = 'W' // level after level
	familyPatch     = 'X' // in tables of its own
)

// The records of familyRankings.
const (
	rankingPopular = iota
	rankingBridges // of level 0, with those of the other levels after it
)

// A Form says how a link's probability follows from λ = Out_i · In_j · (Background + Σ_kl π_ik π_jl ω_kl),
// where ω is the block matrix of level 0. Without one, ω_kl is the sum of the strengths of the communities that the
// lineages of k and l have in common.
type Form string

// The forms. A model that gives no probability has none.
const (
	FormRate    Form = "rate"    // λ
	FormOdds    Form = "odds"    // λ/(1 + λ)
	FormPoisson Form = "poisson" // 1 − exp(−λ)
	// FormLogit takes the odds for each pair of draws, and then their mean under the two rows.
	FormLogit Form = "logit"
)

// Info describes a stored fit. K, Numbers, Memberships and Modularity are those of Level.
type Info struct {
	Model       string   `json:"model"`
	Published   bool     `json:"published"`         // the paper's own algorithm
	K           int      `json:"k"`                 // communities that have members, without the remainder
	Asked       int      `json:"k_asked,omitempty"` // the ceiling, if one was given
	Numbers     int      `json:"numbers"`           // communities are numbered below this; it exceeds K after a warm start, or by a remainder
	Level       int      `json:"level"`             // the default one, unless another was asked for
	Levels      int      `json:"levels"`
	Modularity  *float64 `json:"modularity"`
	Passes      int      `json:"passes"`
	Converged   bool     `json:"converged"`
	Score       float64  `json:"score"` // the model's objective after its last pass; it does not compare models
	Weak        bool     `json:"weak"`  // the structure is no more than a random graph would show
	Memberships int64    `json:"memberships"`
	Covered     int64    `json:"covered_nodes"` // nodes with a community
	Seed        uint64   `json:"seed"`
	Link        string   `json:"link,omitempty"`
	Delta       int      `json:"delta,omitempty"`
	Threshold   float64  `json:"threshold,omitempty"` // the least share of a member, if one was given
	From        string   `json:"from,omitempty"`
	Revised     bool     `json:"revised,omitempty"` // only what changed since that fit was computed and stored
	Resumed     bool     `json:"resumed"`           // from a checkpoint

	Form       Form    `json:"form,omitempty"`
	Background float64 `json:"background"`
	Blocks     bool    `json:"blocks"`   // it has a block matrix
	Directed   bool    `json:"directed"` // it used the directions of the links

	// FirstRight is the number of nodes of the first kind, which come first, if the graph is bipartite.
	FirstRight uint32 `json:"left_nodes,omitempty"`
	// Blend turns the model's probability into that of Predict. Without one the two are the same.
	Blend *Blend `json:"blend,omitempty"`

	Hierarchy []Level `json:"hierarchy"` // from level 0 up

	Heldout *Heldout  `json:"heldout,omitempty"`
	Notes   []string  `json:"notes,omitempty"`
	Created time.Time `json:"created"`
	Seconds float64   `json:"seconds"`
}

// HasPopularity reports whether the fit is of AMP, whose rows have the node's popularity as Out and In.
func (i *Info) HasPopularity() bool { return i.Form == FormOdds || i.Form == FormLogit }

// Heldout scores a fit on links that it never saw, and on as many pairs without a link.
type Heldout struct {
	Share  float64 `json:"share"`
	Links  int     `json:"links"`  // that were scored
	AUC    float64 `json:"auc"`    // the chance that a link outranks a non-link
	LogLik float64 `json:"loglik"` // the average of the mean ln p over links and the mean ln(1 − p) over non-links
	Pairs  string  `json:"pairs"`  // a digest of the pairs; figures compare only where it is equal
}

// A Pass is one line of a fit's history.
type Pass struct {
	Pass      int     `json:"pass"`
	Objective float64 `json:"objective"`
	Change    float64 `json:"change"` // the share of the memberships that moved, where the model measures it
}
