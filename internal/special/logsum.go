package special

// A LogSum adds logarithms of factors from 1e-100 to 1e100. It multiplies the factors for as long as their product fits,
// so most of them cost no logarithm.
type LogSum struct{ product, ln float64 }

// NewLogSum returns an empty sum.
func NewLogSum() LogSum { return LogSum{product: 1} }

// A product between these has room for one more factor.
const (
	leastProduct = 1e-200
	mostProduct  = 1e200
)

// Add adds y ln x. It is just short enough for the compiler to inline.
func (s *LogSum) Add(x, y float64) {
	if y == 1 && s.product > leastProduct && s.product < mostProduct {
		s.product *= x
	} else {
		s.addLn(x, y)
	}
}

// addLn adds y ln x by a logarithm, and makes room in the product.
func (s *LogSum) addLn(x, y float64) {
	if s.product <= leastProduct || s.product >= mostProduct {
		*s = LogSum{1, s.Sum()}
	}
	s.ln += y * Ln(x)
}

// Sum returns the sum.
func (s *LogSum) Sum() float64 { return s.ln + Ln(s.product) }
