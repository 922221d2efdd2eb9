package algos

import (
	"fmt"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// MotifsPrefix starts the name of every motif index.
const MotifsPrefix = "motifs-"

// FindMotifs returns the stored index of a graph with this sampling.
func FindMotifs(m *storage.Manifest, graph storage.Entry, s motifs.Sampling) (storage.Entry, bool) {
	return m.Find(func(e storage.Entry) bool {
		return e.Kind == motifs.Kind && e.Parent == graph.Dir && e.Name == motifsName(s)
	})
}

func motifsName(s motifs.Sampling) string {
	if s.Seed == 1 {
		return fmt.Sprintf("%s%d", MotifsPrefix, s.Delta)
	}
	return fmt.Sprintf("%s%d-seed-%d", MotifsPrefix, s.Delta, s.Seed)
}

// EnsureMotifs returns the index of g with this sampling, and builds and publishes it if there is none.
func EnsureMotifs(s *work.Space, w *storage.Writer, g *index.Graph, sampling motifs.Sampling) (storage.Entry, error) {
	entry, ok := FindMotifs(w.Manifest(), g.Entry, sampling)
	if ok {
		return entry, nil
	}
	out, err := w.Create(motifs.Kind)
	if err != nil {
		return entry, err
	}
	defer out.Close()
	info, err := motifs.Build(s, motifs.Of(g, g.Links), sampling, motifs.StoreIn(out))
	if err == nil {
		entry, err = out.Finish()
	}
	if err == nil {
		err = entry.Describe(motifsName(sampling), g.Entry.Dir, info)
	}
	if err != nil {
		return entry, err
	}
	return entry, w.Publish(func(m *storage.Manifest) { m.Artefacts = append(m.Artefacts, entry) })
}

// scratchMotifs builds an index that lasts as long as s, for a rank that cannot write to the store.
func scratchMotifs(s *work.Space, g motifs.Graph, sampling motifs.Sampling) (*motifs.Source, error) {
	tape := spill.NewBuffer(s)
	var blocks []spill.Extent
	info, err := motifs.Build(s, g, sampling, func(_ uint32, block []byte) error {
		off, err := tape.Append(block)
		blocks = append(blocks, spill.Extent{Off: off, Len: int64(len(block))})
		return err
	})
	return &motifs.Source{Info: info, Blocks: func(each func([]byte) error) (err error) {
		for i := 0; err == nil && i < len(blocks); i++ {
			block := make([]byte, blocks[i].Len)
			if _, err = tape.ReadAt(block, blocks[i].Off); err == nil {
				err = each(block)
			}
		}
		return err
	}}, err
}
