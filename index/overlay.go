package index

// This file reads the arcs of several layers as one sorted sequence.

// An overlay is a cursor on the arcs that some layers change. Of an arc in several, the newest layer's weight counts.
// After the last arc, or an error, its key is noArc.
type overlay struct {
	key    uint64
	weight float32
	err    error

	heads  []layerCursor // oldest first
	floor  uint64        // no arc lies from here up to key
	placed bool
}

// newOverlay returns a cursor that is yet to be placed by seek.
func newOverlay(layers []*layer, family byte) *overlay {
	o := &overlay{heads: make([]layerCursor, len(layers))}
	for i, l := range layers {
		o.heads[i] = layerCursor{layer: l, family: family}
	}
	return o
}

// seek moves to the first arc whose key is not below key.
func (o *overlay) seek(key uint64) {
	if o.placed && o.floor <= key && key <= o.key {
		return
	}
	for i := 0; o.err == nil && i < len(o.heads); i++ {
		o.err = o.heads[i].seek(key)
	}
	o.placed = true
	o.floor = key
	o.settle()
}

// next moves on from an arc.
func (o *overlay) next() {
	for i := range o.heads {
		switch h := &o.heads[i]; {
		case h.key != o.key:
		case h.at+1 < len(h.page.keys):
			h.at++
			h.key = h.page.keys[h.at]
		case o.err == nil:
			o.err = h.seek(h.key + 1)
		}
	}
	o.floor = o.key + 1
	o.settle()
}

// settle finds the least key, and the newest layer that has it.
func (o *overlay) settle() {
	key, newest := uint64(noArc), 0
	for i := range o.heads {
		if o.heads[i].key <= key {
			key, newest = o.heads[i].key, i
		}
	}
	o.key = noArc
	if key != noArc && o.err == nil {
		h := &o.heads[newest]
		o.key, o.weight = key, h.page.weights[h.at]
	}
}

// A layerCursor is a place among the arcs of one layer.
type layerCursor struct {
	layer  *layer
	family byte
	arcs   arcPages // once the cursor was placed
	page   *arcPage
	number int // of the page
	at     int
	key    uint64
}

// locate loads the page that would have key, or returns nil after the last, and guesses where in it.
// It does not read the page.
func (c *layerCursor) locate(key uint64) (page *arcPage, guess int, err error) {
	if c.arcs.page == nil {
		c.arcs, err = c.layer.arcs(c.family)
		if err != nil {
			return nil, 0, err
		}
	}
	lasts := c.arcs.lasts
	if len(lasts) == 0 || key > lasts[len(lasts)-1] {
		return nil, 0, nil
	}
	number := searchFrom(c.number, len(lasts), func(i int) bool { return lasts[i] >= key })
	before := uint64(0)
	if number > 0 {
		before = lasts[number-1]
	}
	err = c.load(number)
	return c.page, interpolate(before, key, lasts[number], arcsPerPage), err
}

func (c *layerCursor) load(number int) (err error) {
	if c.page == nil || c.number != number {
		c.number = number
		c.page, err = c.arcs.page(number)
	}
	return err
}

func (c *layerCursor) seek(key uint64) error {
	c.key = noArc
	page, guess, err := c.locate(key)
	if page != nil {
		c.at = page.search(guess, key)
		c.key = page.keys[c.at]
	}
	return err
}
