package published

// This file has the memory and time of every form.

import (
	"math"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/algos/triangle"
	"github.com/kithdb/kithdb/internal/vec"
)

// A dryRun sizes one form.
type dryRun struct {
	allocator
	nodes, k     int
	arcs, motifs float64
}

// newDryRun has counted what every form holds: the graph and the first labels.
func newDryRun(s model.Size) *dryRun {
	d := &dryRun{nodes: int(s.Nodes), k: s.K, arcs: float64(s.Arcs), motifs: float64(s.Motifs())}
	new(graph).allocate(&d.allocator, d.nodes, int(s.Arcs))
	table[uint32](&d.allocator, d.nodes)
	return d
}

// footprint ends the dry run of a form whose time is so many seconds for each community, as measured on one core.
func (d *dryRun) footprint(secondsEach float64) model.Footprint {
	return model.Footprint{K: d.k, Resident: d.bytes, Seconds: secondsEach * d.width()}
}

// width allows for the work that does not grow with K.
func (d *dryRun) width() float64 { return float64(d.k + vec.Lanes) }

func (d *dryRun) pairs() float64 { return float64(d.nodes) * float64(d.nodes) }

func (d *dryRun) linkSampling() float64 { return usualPasses * (d.arcs + 8*float64(d.nodes)) * 0.3e-9 }

// AssortativeFootprint returns what AMMSB or AHDPR will take.
func AssortativeFootprint(s model.Size) model.Footprint {
	d := newDryRun(s)
	new(assortative[float32]).allocate(&d.allocator, d.nodes, d.k)
	if s.Sampler == "link" {
		return d.footprint(d.linkSampling())
	}
	return d.footprint(d.pairs() * 100e-9)
}

// AMPFootprint returns what AMP will take.
func AMPFootprint(s model.Size) model.Footprint {
	d := newDryRun(s)
	new(assortative[float32]).allocate(&d.allocator, d.nodes, d.k)
	new(popular[float32]).allocate(&d.allocator, d.nodes)
	return d.footprint(d.linkSampling() + (d.arcs+ampBatches*float64(d.nodes))*150e-9)
}

func (d *dryRun) motifPasses() float64 { return usualPasses * d.motifs * 8e-9 }

// PTMFootprint returns what PTM will take.
func PTMFootprint(s model.Size) model.Footprint {
	d := newDryRun(s)
	table[motif](&d.allocator, int(d.motifs))
	new(parsimonious[float32]).allocate(&d.allocator, d.nodes, d.k)
	return d.footprint(d.motifPasses())
}

// MMTMFootprint returns what MMTM will take.
func MMTMFootprint(s model.Size) model.Footprint {
	s.K = min(s.K, triangle.MostMMTM)
	d := newDryRun(s)
	table[motif](&d.allocator, int(d.motifs))
	new(collapsed).allocate(&d.allocator, d.nodes, d.k, int(d.motifs))
	return d.footprint(d.motifPasses())
}

func newBlockDryRun(s model.Size) *dryRun {
	if s.Guessed { // blocks are far fewer than communities; the fit checks again when its search has chosen K
		s.K = min(s.K, int(math.Sqrt(float64(s.Nodes))))
	}
	s.K = min(s.K, sbm.MostBlocks)
	d := newDryRun(s)
	new(blockModel).allocate(&d.allocator, d.nodes, d.k)
	return d
}

func (d *dryRun) blockPasses() float64 { return onlinePasses * float64(d.nodes) * d.width() * 5e-9 }

// OnlineFootprint returns what Online will take.
func OnlineFootprint(s model.Size, a sbm.Algorithm) model.Footprint {
	d := newBlockDryRun(s)
	if a == sbm.SAEM {
		new(averages).allocate(&d.allocator, d.nodes, d.k)
	}
	return d.footprint(d.blockPasses())
}

// VEMBatchFootprint returns what VEMBatch will take.
func VEMBatchFootprint(s model.Size) model.Footprint { return OnlineFootprint(s, sbm.VEM) }

// MMSBFootprint returns what MMSB will take.
func MMSBFootprint(s model.Size) model.Footprint {
	d := newBlockDryRun(s)
	new(mixedMembership[float32]).allocate(&d.allocator, d.nodes, d.k)
	return d.footprint(usualPasses * d.pairs() * 0.5e-9)
}
