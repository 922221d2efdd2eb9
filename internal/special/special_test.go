package special

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAgainstTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		power := (r.Float64() - 0.5) * math.Pow(1400, r.Float64())
		x := math.Exp(power)
		if got := Ln(x); math.Abs(got-math.Log(x)) > 1e-14*max(1, math.Abs(power)) {
			t.Fatalf("Ln(%v) = %v", x, got)
		}
		if got := Exp(power); math.Abs(got/x-1) > 2e-13 {
			t.Fatalf("Exp(%v) = %v", power, got)
		}
	}
	if 0*Ln(0) != 0 || Exp(-1e9) != 0 || math.IsInf(Exp(1e9), 0) {
		t.Error("the ends of the range are not tame")
	}
}

func TestDigammaAtKnownValues(t *testing.T) {
	const euler = 0.57721566490153286
	whole := -euler
	half := -euler - 2*math.Ln2
	for n := 1.0; n < 200; n++ {
		if a, b := Digamma(n), Digamma(n-0.5); math.Abs(a-whole) > 1e-13 || math.Abs(b-half) > 1e-13 {
			t.Fatalf("ψ(%v) = %v and ψ(%v) = %v, want %v and %v", n, a, n-0.5, b, whole, half)
		}
		whole += 1 / n
		half += 1 / (n - 0.5)
	}
}
