package kithdb

// This file has the handle that always answers from the newest fit.

import (
	"context"
	"fmt"

	"github.com/kithdb/kithdb/storage"
)

// A Follower answers from the newest fit of one name, whichever process has published it. It is safe for concurrent
// use. A call that is under way keeps its fit, whose space is freed when the last such call returns.
type Follower struct{ fits *tracker[*Fit] }

// Follow returns a handle on the fits with a name, or for "" on the newest of any name.
// While there is none, its calls give ErrFitNotFound.
func (db *DB) Follow(name string) *Follower {
	return &Follower{&tracker[*Fit]{
		db: db,
		identify: func(m *storage.Manifest) string {
			fit, _ := m.Find(isFit(name))
			graph, _ := db.currentGraph(m)
			return fmt.Sprint(fit.Dir, fit.Digest, fit.Parent, fit.Parent == graph.Dir, namesIdentity(m))
		},
		open: func(m *storage.Manifest) (*Fit, func(), error) {
			fit, err := db.openFit(m, name)
			if err != nil {
				return nil, nil, err
			}
			release := fit.release
			fit.release = func() {} // it is shared, so no caller may close it
			return fit, release, nil
		},
	}}
}

// Use calls ask with the newest fit, for any question and for answers that must agree with each other.
// The fit and its iterators are valid until ask returns.
func (f *Follower) Use(ask func(*Fit) error) error { return f.fits.use(ask) }

func follow[T any](f *Follower, ask func(*Fit) (T, error)) (answer T, err error) {
	err = f.Use(func(fit *Fit) error {
		answer, err = ask(fit)
		return err
	})
	return answer, err
}

// Info is [Fit.Info] of the newest fit.
func (f *Follower) Info() (FitInfo, error) {
	return follow(f, func(fit *Fit) (FitInfo, error) { return fit.Info(), nil })
}

// Node is [Fit.Node] of the newest fit.
func (f *Follower) Node(id string) (Node, error) {
	return follow(f, func(fit *Fit) (Node, error) { return fit.Node(id) })
}

// Community is [Fit.Community] of the newest fit.
func (f *Follower) Community(k int) (Community, error) {
	return follow(f, func(fit *Fit) (Community, error) { return fit.Community(k) })
}

// Similar is [Fit.Similar] of the newest fit.
func (f *Follower) Similar(ctx context.Context, id string, limit int) ([]Scored, error) {
	return follow(f, func(fit *Fit) ([]Scored, error) { return fit.Similar(ctx, id, limit) })
}

// Predict is [Fit.Predict] of the newest fit.
func (f *Follower) Predict(a, b string) (float64, error) {
	return follow(f, func(fit *Fit) (float64, error) { return fit.Predict(a, b) })
}

// Recommend is [Fit.Recommend] of the newest fit.
func (f *Follower) Recommend(ctx context.Context, id string, limit int) ([]Recommendation, error) {
	return follow(f, func(fit *Fit) ([]Recommendation, error) { return fit.Recommend(ctx, id, limit) })
}

// Close releases the fit at once. A Follower also does that after two seconds without a call.
func (f *Follower) Close() error {
	f.fits.letGo()
	return nil
}
