package web

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type openAPI struct {
	Paths      map[string]map[string]struct{ Responses map[string]response }
	Components struct {
		Responses map[string]response
		Schemas   map[string]schema
	}
}

type response struct {
	Ref     string `yaml:"$ref"`
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref        string   `yaml:"$ref"`
	AllOf      []schema `yaml:"allOf"`
	Type       any      // one name or several
	Enum       []string
	Required   []string
	Properties map[string]schema
	Items      *schema
}

func readOpenAPI(t *testing.T) openAPI {
	var doc openAPI
	OK(t, yaml.Unmarshal(Must(assets.ReadFile("assets/openapi.yaml")), &doc))
	return doc
}

// resolve follows a reference, and gathers the properties of the schemas that s extends.
func (doc openAPI) resolve(s schema) schema {
	if s.Ref != "" {
		s = doc.Components.Schemas[path.Base(s.Ref)]
	}
	s.Properties = maps.Clone(s.Properties)
	for _, part := range s.AllOf {
		part = doc.resolve(part)
		maps.Copy(s.Properties, part.Properties)
		s.Required = slices.Concat(s.Required, part.Required)
	}
	return s
}

func (s schema) allows(value any) bool {
	return strings.Contains(fmt.Sprint(s.Type), jsonTypeOf(value)) || slices.Contains(s.Enum, fmt.Sprint(value))
}

func jsonTypeOf(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case float64:
		return "integer"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	default:
		return "null"
	}
}

// checkValue holds a decoded body against a schema, and allows no field that is not described.
func (doc openAPI) checkValue(t *testing.T, at string, s schema, value any) {
	s = doc.resolve(s)
	if !s.allows(value) {
		t.Errorf("%s is %v, which the OpenAPI file does not describe", at, value)
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			doc.checkValue(t, at+"[]", *s.Items, item)
		}
	case map[string]any:
		for name, field := range value {
			doc.checkValue(t, at+"."+name, s.Properties[name], field)
		}
		for _, name := range s.Required {
			if _, present := value[name]; !present {
				t.Errorf("%s lacks %s", at, name)
			}
		}
	}
}

// checkRoute calls a route, and holds the answer against its first response.
func (doc openAPI) checkRoute(s *site, route string, responses map[string]response) {
	status := slices.Min(slices.Collect(maps.Keys(responses)))
	described := responses[status]
	if described.Ref != "" {
		described = doc.Components.Responses[path.Base(described.Ref)]
	}
	body, header := s.call(Must(strconv.Atoi(status)), route, s.solve(1))
	contentType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	content, isDescribed := described.Content[contentType]
	if !isDescribed {
		s.t.Errorf("%s answers with %s", route, contentType)
	}
	if content.Schema != nil {
		doc.checkValue(s.t, route, *content.Schema, Decode[any]([]byte(body)))
	}
}

func TestOpenAPIMatchesTheRoutes(t *testing.T) {
	t.Parallel()
	doc := readOpenAPI(t)
	s := serve(t, Config{})
	s.Site.Publish(s.clock.Now(), fixtures.Awkward()["barred"])
	s.Join(t, s.app)
	s.get("/v1/puzzles/today")
	s.call(202, "POST /v1/results?player=other", s.solve(1))
	s.call(200, "POST /v1/outbox/flush", "")
	s.check("boards")
	run := s.breakTheApp()
	OK(t, s.app.Housekeeper.Purge(t.Context()))
	fill := strings.NewReplacer("{month}", "2026-12", "{when}", "newest", "{day}", "today", "{id}", run.ID)

	var described, served []string
	for route, methods := range doc.Paths {
		for method, operation := range methods {
			pattern := strings.ToUpper(method) + " " + route
			described = append(described, pattern)
			doc.checkRoute(s, fill.Replace(pattern), operation.Responses)
		}
	}
	for _, each := range new(server).apiRoutes() {
		served = append(served, each.pattern)
	}
	slices.Sort(described)
	slices.Sort(served)
	Equal(t, "routes", described, served)
}

// TestOpenAPIHasEveryField covers the fields that no answer in the test above happens to have.
func TestOpenAPIHasEveryField(t *testing.T) {
	t.Parallel()
	type puzzleBody struct {
		puzzle.Puzzle
		Freshness miniwatch.Freshness `json:"freshness"`
	}
	doc := readOpenAPI(t)
	for name, body := range map[string]reflect.Type{
		"Status":     reflect.TypeFor[app.KnownStatus](),
		"Months":     reflect.TypeFor[app.Months](),
		"Listing":    reflect.TypeFor[app.PlayerMonth](),
		"Puzzle":     reflect.TypeFor[puzzleBody](),
		"Registry":   reflect.TypeFor[app.RegistryEntries](),
		"Entries":    reflect.TypeFor[app.Entries](),
		"Result":     reflect.TypeFor[boards.Result](),
		"Standings":  reflect.TypeFor[app.Standings](),
		"Widget":     reflect.TypeFor[app.Widget](),
		"Runs":       reflect.TypeFor[app.RunList](),
		"RunDetail":  reflect.TypeFor[app.RunDetail](),
		"CheckedRun": reflect.TypeFor[watch.Checked](),
	} {
		doc.checkType(t, name, doc.Components.Schemas[name], body)
	}
}

// checkType wants a schema and a type to have the same fields, all the way down.
func (doc openAPI) checkType(t *testing.T, at string, s schema, of reflect.Type) {
	s = doc.resolve(s)
	isText := of.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	switch {
	case isText, of == reflect.TypeFor[json.RawMessage](), of == reflect.TypeFor[miniwatch.Problem]():
	case of.Kind() == reflect.Pointer:
		doc.checkType(t, at, s, of.Elem())
	case of.Kind() == reflect.Slice && s.Items == nil:
		t.Errorf("%s is a list, and its schema is not", at)
	case of.Kind() == reflect.Slice:
		doc.checkType(t, at+"[]", *s.Items, of.Elem())
	case of.Kind() == reflect.Struct:
		fields := jsonFields(of)
		Equal(t, "the fields of "+at, slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(maps.Keys(fields)))
		for name, field := range fields {
			doc.checkType(t, at+"."+name, s.Properties[name], field)
		}
	}
}

// jsonFields gives a struct's fields by their JSON names. Its own hide those of the structs that it embeds.
func jsonFields(of reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range of.Fields() {
		if field.Anonymous {
			maps.Copy(fields, jsonFields(field.Type))
		}
	}
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}
