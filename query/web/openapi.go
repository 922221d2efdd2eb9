package web

// This file derives the OpenAPI description from the routes and their Go types.

import (
	"maps"
	"reflect"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

var parameters = map[string]struct{ kind, description string }{
	"fit":       {"string", "The name of a fit. The default is the newest."},
	"level":     {"integer", "A level of the fit, where 0 is the finest. The default is the one that the fit chose."},
	"a":         {"string", "The name of the first fit."},
	"b":         {"string", "The name of the second fit."},
	"level_b":   {"integer", "Another level for the second fit."},
	"within":    {"integer", "List only the children of this community of the level above."},
	"id":        {"string", "A node's id, or a name that just one node has. In the query it takes the place of the one in the path, which cannot be . or .. in a browser."},
	"community": {"integer", "A community's number."},
	"with":      {"integer", "A second community: list only the members of both."},
	"offset":    {"integer", "Where the page starts. Each page gives the next one's."},
	"limit":     {"integer", "The most items, up to 1000."},
	"prefix":    {"string", "How the ids start."},
	"text":      {"string", "What the name or id holds. Case, accents and stray spaces do not count."},
	"direction": {"string", "In a directed graph: both, out or in."},
	"from":      {"string", "The id or name of one end."},
	"to":        {"string", "The id or name of the other end."},
	"first":     {"integer", "List only the cells of so many blocks."},
	"top":       {"integer", "The level to start on. The default is the highest."},
	"row":       {"integer", "The block of the square's first row."},
	"column":    {"integer", "The block of the square's first column."},
	"side":      {"integer", "The blocks along a side of the square. The default is all."},
}

func parameter(name, in string) object {
	p := parameters[name]
	return object{"name": name, "in": in, "required": in == "path", "description": p.description, "schema": object{"type": p.kind}}
}

// describeAPI returns the OpenAPI description of the routes.
var describeAPI = sync.OnceValue(func() object {
	body := func(description string, t reflect.Type) object {
		return object{"description": description, "content": object{"application/json": object{"schema": schemaOf(t)}}}
	}
	paths := object{}
	for _, r := range routes {
		list := []object{}
		if _, rest, ok := strings.Cut(r.path, "{"); ok {
			name, _, _ := strings.Cut(rest, "}")
			list = append(list, parameter(name, "path"))
		}
		for _, name := range r.parameters {
			list = append(list, parameter(name, "query"))
		}
		if r.reads != theStore {
			list = append(list, parameter("fit", "query"))
		}
		if r.reads == aLevel {
			list = append(list, parameter("level", "query"))
		}
		paths[r.path] = object{"get": object{
			"summary": r.summary, "parameters": list,
			"responses": object{"200": body(r.summary, r.result), "default": body("What went wrong", reflect.TypeFor[Error]())},
		}}
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "kithdb", "version": "1", "description": "The read-only API of one store."},
		"servers": []object{{"url": ".."}}, "paths": paths, "security": []object{{}, {"token": []string{}}},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}
})

// schemaOf returns the JSON schema of what encoding/json makes of t.
func schemaOf(t reflect.Type) object {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case kind == reflect.Pointer:
		return object{"anyOf": []object{schemaOf(t.Elem()), {"type": "null"}}}
	case kind == reflect.Slice || kind == reflect.Array:
		return object{"type": "array", "items": schemaOf(t.Elem())}
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	case kind == reflect.Struct:
		return object{"type": "object", "properties": propertiesOf(t)}
	case kind == reflect.String:
		return object{"type": "string"}
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.Float64:
		return object{"type": "number"}
	}
	return object{"type": "integer"}
}

func propertiesOf(t reflect.Type) object {
	properties := object{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous {
			maps.Copy(properties, propertiesOf(field.Type))
		} else if name != "" {
			properties[name] = schemaOf(field.Type)
		}
	}
	return properties
}
