package web

import (
	"net/http"
	"reflect"
	"testing"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestTheAPIFindsNodesAndTakesTheirNames(t *testing.T) {
	db, _ := sample(t)
	api := mounted(t, db) + "/api/"
	described := []kithdb.Description{{ID: "7", Name: "São Paulo", Properties: map[string]string{"kind": "city"}}, {ID: "8", Name: "Twin"}, {ID: "9", Name: "Twin"}}
	Must(db.AnnotateNodes(t.Context(), func(yield func(kithdb.Description, error) bool) {
		for _, d := range described {
			yield(d, nil)
		}
	}, kithdb.AnnotateOptions{}))
	if got, _ := fetch[Page[kithdb.Description]](api + "find?text=+SAO"); !reflect.DeepEqual(got.Items, described[:1]) {
		t.Errorf("find gives %+v", got)
	}
	if got, _ := fetch[kithdb.Description](api + "nodes/S%C3%A3o%20Paulo?fit=vem-1"); !reflect.DeepEqual(got, described[0]) {
		t.Errorf("the node is %#v", got)
	}
	if got, _ := fetch[Neighborhood](api + "nodes/sao%20paulo/neighborhood"); got.Nodes[0].ID != "7" {
		t.Errorf("the neighbourhood is of %+v", got.Nodes[0])
	}
	if got, _ := fetch[Prediction](api + "predict?from=sao+paulo&to=8"); got.From != "7" || got.Probability == 0 {
		t.Errorf("the prediction is %+v", got)
	}
	if got, status := fetch[Error](api + "nodes/Twin/similar"); status != http.StatusNotFound || !got.Ambiguous || !reflect.DeepEqual(got.Candidates, described[1:]) {
		t.Errorf("a name of two nodes gives %d and %+v", status, got)
	}
	if got, status := fetch[Error](api + "nodes/Sao%20Paolo/neighbors"); status != http.StatusNotFound || got.Ambiguous || !reflect.DeepEqual(got.Candidates, described[:1]) {
		t.Errorf("a slip gives %d and %+v", status, got)
	}
	if got, _ := fetch[Page[string]](api + "nodes?prefix=42"); len(got.Items) != 11 || got.Items[1] != "420" {
		t.Errorf("the prefix gives %v", got.Items)
	}
}
