package web

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var loadFor = flag.Duration("load", time.Second, "how long the clients of TestManyClientsBesideAWriter keep asking")

var oddIDs = []string{"<img src=x onerror=alert(1)>", "a/b", "..", "50% #1?", "-"}

// sample returns a store with the fits vem-1 and amp-1.
func sample(t *testing.T) (*kithdb.DB, *kithdb.Fit) {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{Memory: kithdb.MinMemory}))
	t.Cleanup(func() { Check(t, db.Close()) })
	Must(db.IngestFile(t.Context(), Root()+"/examples/sample.txt", kithdb.IngestOptions{}))
	Must(db.IngestReader(t.Context(), "odd", strings.NewReader(strings.Join(oddIDs, "\t7\n")+"\t7\nalone\talone"), kithdb.IngestOptions{Append: true}))
	Must(db.Fit(t.Context(), kithdb.FitOptions{Model: "vem", K: 4}))
	return db, Must(db.Fit(t.Context(), kithdb.FitOptions{}))
}

// mounted serves the store under a prefix, and returns its address without the last slash.
func mounted(t *testing.T, db *kithdb.DB) string {
	server := httptest.NewServer(http.StripPrefix("/some/prefix", Handler(db)))
	t.Cleanup(server.Close)
	return server.URL + "/some/prefix"
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func fetch[T any](address string, header ...string) (answer T, status int) {
	request := Must(http.NewRequest(http.MethodGet, address, nil))
	if len(header) == 2 {
		request.Host = header[0]
		request.Header.Set("Authorization", header[1])
	}
	response := Must(client.Do(request))
	defer response.Body.Close()
	Must(0, json.Unmarshal(Must(io.ReadAll(response.Body)), &answer))
	return answer, response.StatusCode
}

func TestTheAPIAnswersAsTheLibraryDoes(t *testing.T) {
	db, fit := sample(t)
	api := mounted(t, db) + "/api/"
	for _, id := range append(oddIDs, "7", "alone") {
		for _, address := range []string{"nodes/-?id=" + url.QueryEscape(id), "nodes/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")} {
			if got, _ := fetch[kithdb.Node](api + address); !reflect.DeepEqual(got, Must(fit.Node(id))) {
				t.Errorf("%s gives %+v", address, got)
			}
		}
	}
	var got, want []kithdb.Member
	for member, err := range fit.Members(1) {
		Check(t, err)
		want = append(want, member)
	}
	for next := new(0); next != nil; {
		page, _ := fetch[Page[kithdb.Member]](fmt.Sprintf("%scommunities/1/members?limit=7&offset=%d", api, *next))
		got = append(got, page.Items...)
		next = page.Next
	}
	if len(want) < 15 || !reflect.DeepEqual(got, want) {
		t.Errorf("the pages list %v", got)
	}
	for address, want := range map[string]int{
		"nodes/nobody": 404, "nodes/nobody/neighbors": 404, "communities/9999": 404, "nodes/7?fit=none": 404, "nothing": 404,
		"communities/x": 400, "communities?limit=5000": 400, "communities?offset=-1": 400, "blocks": 400, "predict?from=1": 400,
	} {
		if failure, status := fetch[Error](api + address); status != want || failure.Error == "" || strings.Contains(failure.Error, db.Dir()) {
			t.Errorf("%s gives %d %q", address, status, failure.Error)
		}
	}
}

func TestEveryDescribedPathAnswersWithItsDescribedKeys(t *testing.T) {
	db, _ := sample(t)
	base := mounted(t, db)
	type schema struct{ Properties map[string]any }
	described, _ := fetch[struct {
		Paths map[string]struct {
			Get struct {
				Responses map[string]struct {
					Content map[string]struct{ Schema schema }
				}
			}
		}
	}](base + "/api/openapi.json")
	for path, item := range described.Paths {
		answer, status := fetch[map[string]any](base + strings.NewReplacer("{id}", "7", "{community}", "1").Replace(path) + "?a=vem-1&b=amp-1&fit=vem-1&from=1&to=2")
		for key := range answer {
			if status != 200 || item.Get.Responses["200"].Content["application/json"].Schema.Properties[key] == nil {
				t.Errorf("%s gives %d, with the key %s", path, status, key)
			}
		}
	}
	if len(described.Paths) != len(routes) {
		t.Errorf("%d paths are described", len(described.Paths))
	}
}

func serving(t *testing.T, db *kithdb.DB, token string) string {
	server := Must(Listen("127.0.0.1:0", token))
	done := make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() { done <- server.Serve(ctx, db) }()
	t.Cleanup(func() {
		client.CloseIdleConnections()
		stop()
		Check(t, <-done)
	})
	return server.URL()
}

func TestTheServerGuardsTheStore(t *testing.T) {
	db, _ := sample(t)
	if _, err := Listen("0.0.0.0:0", ""); !errors.Is(err, ErrNeedsToken) {
		t.Errorf("got %v", err)
	}
	open := serving(t, db, "")
	closed := serving(t, db, "secret")
	for _, c := range []struct {
		server, host, authorization string
		want                        int
	}{
		{open, "localhost:1", "", 200},
		{open, "[::1]:80", "", 200},
		{open, "example.test", "", 403},
		{open, "127.0.0.1.example.test", "", 403},
		{closed, "example.test", "Bearer secret", 200},
		{closed, "example.test", "Basic eDpzZWNyZXQ=", 200},
		{closed, "localhost", "", 401},
		{closed, "localhost", "Bearer secre", 401},
	} {
		if _, status := fetch[any](c.server+"api/info", c.host, c.authorization); status != c.want {
			t.Errorf("%+v gives %d", c, status)
		}
	}
}

func TestManyClientsBesideAWriter(t *testing.T) {
	db, fit := sample(t)
	base := serving(t, db, "")
	writer := Must(kithdb.Open(db.Dir(), kithdb.Options{}))
	defer writer.Close()
	end := time.Now().Add(*loadFor)
	var all errgroup.Group
	for c := range 64 {
		all.Go(func() error {
			for i := c; time.Now().Before(end) && i < 1<<20; i++ {
				id := strconv.Itoa(i % 600) // every new fit has the same seed, so whichever is newest answers alike
				if got, status := fetch[kithdb.Node](base + "api/nodes/" + id); !reflect.DeepEqual(got, Must(fit.Node(id))) {
					return fmt.Errorf("node %s gives %d %+v", id, status, got)
				}
			}
			return nil
		})
	}
	for n := 1; n == 1 || time.Now().Before(end); n++ {
		Check(t, Must(writer.Fit(t.Context(), kithdb.FitOptions{})).Close())
		Check(t, writer.Drop(fmt.Sprint("amp-", n)))
		if info, _ := fetch[kithdb.Info](base + "api/info"); info.Fits[1].Name != fmt.Sprint("amp-", n+1) {
			t.Fatalf("the server lists %v", info.Fits)
		}
	}
	Check(t, all.Wait())
}
