// Package membership is a fit on disk: rows by node, roaring member sets by community, and the parameters that give
// a link its probability. It does not know how the fit was made.
package membership

import "time"

// Kind is the kind of a fit's artefact.
const Kind = "fit"

// The key families of a fit, in the order in which they are written.
const (
	familyRows      = 'N'
	familyRankings  = 'P'
	familyMembers   = 'R' // list k has the cover of community k, and list Numbers+k the other rows that name it
	familySummaries = 'S'
	familyTrace     = 'T'
	familyBlocks    = 'W'
)

// The records of familyRankings.
const (
	rankingPopular = iota
	rankingBridges
)

// A Form says how a link's probability follows from λ = Out_i · In_j · (Background + Σ_kl π_ik π_jl ω_kl),
// where ω is the block matrix or, without one, has the strengths on its diagonal.
type Form string

// The forms. A model that gives no probability has none.
const (
	FormRate    Form = "rate"    // λ
	FormOdds    Form = "odds"    // λ/(1 + λ)
	FormPoisson Form = "poisson" // 1 − exp(−λ)
	// FormLogit takes the odds for each pair of draws, and then their mean under the two rows.
	FormLogit Form = "logit"
)

// Info describes a stored fit.
type Info struct {
	Model       string  `json:"model"`
	Published   bool    `json:"published"`         // the paper's own algorithm
	K           int     `json:"k"`                 // communities that have members
	Asked       int     `json:"k_asked,omitempty"` // the ceiling, if one was given
	Numbers     int     `json:"numbers"`           // communities are numbered below this; it exceeds K only after a warm start
	Passes      int     `json:"passes"`
	Converged   bool    `json:"converged"`
	Score       float64 `json:"score"` // the model's objective after its last pass; it does not compare models
	Weak        bool    `json:"weak"`  // the structure is no more than a random graph would show
	Memberships int64   `json:"memberships"`
	Covered     int64   `json:"covered_nodes"` // nodes with a community
	Seed        uint64  `json:"seed"`
	Link        string  `json:"link,omitempty"`
	Delta       int     `json:"delta,omitempty"`
	From        string  `json:"from,omitempty"`
	Resumed     bool    `json:"resumed"` // from a checkpoint

	Form       Form    `json:"form,omitempty"`
	Background float64 `json:"background"`
	Blocks     bool    `json:"blocks"`   // it has a block matrix
	Directed   bool    `json:"directed"` // it used the directions of the links

	Heldout *Heldout  `json:"heldout,omitempty"`
	Notes   []string  `json:"notes,omitempty"`
	Created time.Time `json:"created"`
	Seconds float64   `json:"seconds"`
}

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
