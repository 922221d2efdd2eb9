package extsort

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/internal/parallel"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func byKey(a, b Pair) int { return cmp.Compare(a.Key, b.Key) }

func randomPairs(r *rand.Rand, n int) []Pair {
	pairs := make([]Pair, n)
	shift := r.IntN(64)
	base := r.Uint64() >> r.IntN(64)
	for i := range pairs {
		pairs[i] = Pair{base + r.Uint64()>>shift>>r.IntN(1+r.IntN(20)), uint64(i)}
	}
	return pairs
}

func TestRadixIsAStableSort(t *testing.T) {
	for seed := range Depth[uint64](8, 40) {
		r := rand.New(rand.NewPCG(seed, 1))
		got := randomPairs(r, r.IntN(1<<(1+seed*5%18))+int(seed%2)*150_000)
		want := slices.SortedStableFunc(slices.Values(got), byKey)
		Radix(got, make([]Pair, len(got)), 1+int(seed%3))
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d pairs are out of order", seed, len(got))
		}
	}
}

func TestSorterOrdersSkewedKeysInAnyMemory(t *testing.T) {
	for seed := range uint64(16) {
		s := Space(t, 1<<30, 2)
		limit := []int64{1, 64 << 10, 1 << 20, 1 << 30}[seed%4]
		want := randomPairs(rand.New(rand.NewPCG(seed, 2)), 150_000)
		for i := range want[:seed/8*70_000] { // more of one key than a lane holds
			want[2*i].Key = want[0].Key
		}
		sorter := Must(NewSorter[Pair](s, slices.MaxFunc(want, byKey).Key, int64(len(want)), limit))
		chunks := slices.Collect(slices.Chunk(want, 777))
		Check(t, parallel.For(3, len(chunks), func(thread, i int) error { return sorter.Add(thread, chunks[i]) }))
		if sorter.onDisk != (limit < 1<<30) {
			t.Errorf("limit %d: on disk is %v", limit, sorter.onDisk)
		}
		var got []Pair
		Check(t, sorter.Drain(func(sorted []Pair) error {
			got = append(got, sorted...)
			return nil
		}))
		if !slices.IsSortedFunc(got, byKey) {
			t.Errorf("limit %d: out of order", limit)
		}
		slices.SortFunc(got, func(a, b Pair) int { return cmp.Compare(a.Value, b.Value) })
		if !slices.Equal(got, want) {
			t.Errorf("limit %d: the records changed", limit)
		}
		if s.Room() != s.Budget.Size() {
			t.Errorf("limit %d: memory is still held", limit)
		}
	}
}

func TestMailboxKeepsEachRecipientsOrder(t *testing.T) {
	type message struct {
		to   uint32
		body string
	}
	for _, limit := range []int64{1, 256 << 10, 1 << 30} {
		r := rand.New(rand.NewPCG(3, 3))
		mail := Must(NewMailbox(Space(t, 1<<30, 2), 30_000, 1<<20, limit))
		var got, want []message
		for i := range 30_000 {
			l := message{r.Uint32N(500) << r.IntN(24), fmt.Sprintf("%0*d", r.IntN(30)+i%9_000/8_999*50_000, i)}
			Check(t, mail.Send(l.to, []byte(l.body)))
			want = append(want, l)
		}
		Check(t, mail.Drain(func(to uint32, body []byte) error {
			got = append(got, message{to, string(body)})
			return nil
		}))
		slices.SortStableFunc(want, func(a, b message) int { return cmp.Compare(a.to, b.to) })
		if !slices.Equal(got, want) {
			t.Errorf("limit %d: the messages differ", limit)
		}
	}
}

func TestJoinTellsApartTextsWithOneHash(t *testing.T) {
	const texts = 300_000 // enough for several collisions of 32 bits
	join := Must(NewJoin(Space(t, 1<<30, 1), 2*texts, 1<<20))
	for i := range uint64(2 * texts) {
		Check(t, join.Add(fmt.Appendf(nil, "%x", i%texts*0x9e3779b97f4a7c15), i))
	}
	groups := 0
	Check(t, join.Drain(func(values []uint64) error {
		groups++
		if !reflect.DeepEqual(values, []uint64{values[0], values[0] + texts}) {
			t.Fatalf("a group holds %v", values)
		}
		return nil
	}))
	if groups != texts {
		t.Errorf("%d groups, want %d", groups, texts)
	}
}
