// Command fieldtable prints the field table of the fake API server: for each Go struct behind a built-in
// kind, its fields' JSON names, protobuf numbers, types and patch strategies, read from the struct tags.
//
//	go run . > ../../sandbox_conformance/apiserver/fields.json
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	authorization "k8s.io/api/authorization/v1"
	autoscaling "k8s.io/api/autoscaling/v1"
	batch "k8s.io/api/batch/v1"
	coordination "k8s.io/api/coordination/v1"
	core "k8s.io/api/core/v1"
	events "k8s.io/api/events/v1"
	networking "k8s.io/api/networking/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var roots = []any{
	authorization.SelfSubjectAccessReview{}, authorization.SelfSubjectRulesReview{},
	autoscaling.Scale{}, batch.Job{}, coordination.Lease{}, core.Binding{}, core.ConfigMap{}, core.Event{},
	core.Namespace{}, core.Node{}, core.PersistentVolumeClaim{}, core.Pod{}, core.Secret{}, core.Service{},
	core.ServiceAccount{}, events.Event{}, meta.DeleteOptions{}, networking.NetworkPolicy{}, policy.Eviction{},
}

// Types whose JSON form does not follow from their fields.
var leaves = map[reflect.Type]string{
	reflect.TypeFor[[]byte]():             "bytes",
	reflect.TypeFor[intstr.IntOrString](): "IntOrString",
	reflect.TypeFor[meta.FieldsV1]():      "FieldsV1",
	reflect.TypeFor[meta.MicroTime]():     "MicroTime",
	reflect.TypeFor[meta.Time]():          "Time",
	reflect.TypeFor[resource.Quantity]():  "Quantity",
}

type field struct {
	Number   int    `json:"number"`
	Name     string `json:"name"` // Empty for a struct that JSON inlines.
	Type     string `json:"type"`
	Shape    string `json:"shape,omitempty"` // pointer, list or map
	Omit     bool   `json:"omit,omitempty"`  // JSON leaves out the zero value.
	Merge    bool   `json:"merge,omitempty"`
	MergeKey string `json:"merge_key,omitempty"`
	Replace  bool   `json:"replace,omitempty"`
}

type table map[string][]field

// add records t and all that it refers to, and returns its name in the table.
func (messages table) add(t reflect.Type) string {
	if leaf, ok := leaves[t]; ok {
		return leaf
	}
	switch t.Kind() {
	case reflect.String, reflect.Bool, reflect.Int32, reflect.Int64:
		return t.Kind().String()
	case reflect.Struct:
	default:
		log.Fatalf("no encoding for %v", t)
	}
	path := strings.Split(t.PkgPath(), "/")
	name := strings.Join(append(path[len(path)-2:], t.Name()), ".")
	if _, seen := messages[name]; !seen {
		messages[name] = []field{}
		for i := range t.NumField() {
			if t.Field(i).Type != reflect.TypeFor[meta.TypeMeta]() {
				described := messages.describe(t.Field(i))
				messages[name] = append(messages[name], described)
			}
		}
	}
	return name
}

func (messages table) describe(source reflect.StructField) field {
	jsonTag := strings.Split(source.Tag.Get("json"), ",")
	strategy := source.Tag.Get("patchStrategy")
	result := field{
		Number:   number(source),
		Name:     jsonTag[0],
		Merge:    strings.Contains(strategy, "merge"),
		MergeKey: source.Tag.Get("patchMergeKey"),
		Replace:  strategy == "replace",
	}
	t := source.Type
	if _, leaf := leaves[t]; !leaf {
		shapes := map[reflect.Kind]string{reflect.Pointer: "pointer", reflect.Slice: "list", reflect.Map: "map"}
		if result.Shape = shapes[t.Kind()]; result.Shape != "" {
			t = t.Elem()
		}
	}
	result.Type = messages.add(t)
	// omitempty has no effect on a struct.
	omitsEmpty := slices.Contains(jsonTag[1:], "omitempty") && source.Type.Kind() != reflect.Struct
	result.Omit = omitsEmpty || slices.Contains(jsonTag[1:], "omitzero")
	return result
}

func number(source reflect.StructField) int {
	for _, part := range strings.Split(source.Tag.Get("protobuf"), ",") {
		if value, err := strconv.Atoi(part); err == nil {
			return value
		}
	}
	log.Fatalf("no protobuf number on %s %v", source.Name, source.Type)
	return 0
}

func main() {
	messages := table{}
	for _, root := range roots {
		messages.add(reflect.TypeOf(root))
	}
	// One message a line keeps the file small and its diffs readable.
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(messages)) {
		encoded, err := json.Marshal(messages[name])
		if err != nil {
			log.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%q:%s", name, encoded))
	}
	fmt.Printf("{\n%s\n}\n", strings.Join(lines, ",\n"))
}
