package web

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

type schema struct {
	Ref        string `yaml:"$ref"`
	Type       any    // one name or several
	Enum       []any
	Required   []string
	Properties map[string]schema
	Items      *schema
}

type response struct {
	Ref     string `yaml:"$ref"`
	Content map[string]struct{ Schema schema }
}

type document struct {
	Paths      map[string]map[string]struct{ Responses map[string]response }
	Components struct {
		Responses map[string]response
		Schemas   map[string]schema
	}
}

// check holds a decoded body against a schema, and allows no field that is not described.
func (d document) check(t *testing.T, at string, s schema, value any) {
	if s.Ref != "" {
		s = d.Components.Schemas[path.Base(s.Ref)]
	}
	kind := map[string]string{"<nil>": "null", "bool": "boolean", "float64": "integer", "string": "string", "[]interface {}": "array", "map[string]interface {}": "object"}[fmt.Sprintf("%T", value)]
	if !strings.Contains(fmt.Sprint(s.Type), kind) && !slices.ContainsFunc(s.Enum, func(e any) bool { return fmt.Sprint(e) == fmt.Sprint(value) }) {
		t.Errorf("%s is %v, which the OpenAPI file does not describe", at, value)
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			d.check(t, at+"[]", *s.Items, item)
		}
	case map[string]any:
		for name, field := range value {
			d.check(t, at+"."+name, s.Properties[name], field)
		}
		for _, name := range s.Required {
			if _, ok := value[name]; !ok {
				t.Errorf("%s lacks %s", at, name)
			}
		}
	}
}

func TestOpenAPIMatchesTheRoutes(t *testing.T) {
	s := serve(t, Config{})
	var doc document
	OK(t, yaml.Unmarshal([]byte(s.get("/openapi.yaml")), &doc))

	s.Site.Publish(s.clock.Now(), fixtures.Awkward()["barred"])
	s.Site.SetMarkup(fixtures.CardsChanged)
	s.Join(t, s.app)
	s.get("/v1/puzzles/today")
	s.call(202, "POST /v1/results?player=other", s.solve(1))
	Must(s.app.Watches.Selected()[0].Check(t.Context()))
	Must(s.app.Results.FlushAll(t.Context()))
	OK(t, s.app.Housekeeper.Purge(t.Context()))

	var described []string
	for route, methods := range doc.Paths {
		for method, operation := range methods {
			route := strings.ToUpper(method) + " " + route
			described = append(described, route)
			status := slices.Min(slices.Collect(maps.Keys(operation.Responses)))
			body, header := s.call(Must(strconv.Atoi(status)), strings.NewReplacer("{month}", "2026-12", "{when}", "newest").Replace(route), s.solve(1))
			answer := operation.Responses[status]
			if answer.Ref != "" {
				answer = doc.Components.Responses[path.Base(answer.Ref)]
			}
			contentType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
			if content, ok := answer.Content[contentType]; !ok {
				t.Errorf("%s answers with %s", route, contentType)
			} else if contentType == jsonType {
				doc.check(t, route, content.Schema, Decode[any]([]byte(body)))
			}
		}
	}
	slices.Sort(described)
	Equal(t, "routes", described, slices.Sorted(maps.Keys(new(server).api(NewMetrics()))))
}
