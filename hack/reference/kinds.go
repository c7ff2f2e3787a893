package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type schema = apiextensionsv1.JSONSchemaProps

// kinds gives each kind's fields, by the name of its page.
func kinds(folder string) (map[string]string, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	pages := map[string]string{}
	for _, file := range files {
		var crd apiextensionsv1.CustomResourceDefinition
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err == nil {
			err = yaml.Unmarshal(data, &crd)
		}
		if err != nil {
			return nil, err
		}
		page := &fieldList{seen: map[string]string{}}
		for _, part := range []string{"spec", "status"} {
			if fields, ok := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties[part]; ok {
				page.WriteString("\n## Fields of " + code(part) + "\n" + table("Field", "Type", "Meaning"))
				page.add(part, fields)
			}
		}
		pages["kinds/"+crd.Spec.Names.Singular+".md"] = page.String()
	}
	return pages, nil
}

type fieldList struct {
	strings.Builder
	// seen has the path at which each set of fields was first listed.
	seen map[string]string
}

// within gives what holds a field's own fields, and a text that is the same wherever that Go type is used.
func within(path string, field schema) (innerPath string, inner schema, shape string) {
	if innerPath, inner = path, field; field.Items != nil {
		innerPath, inner = path+"[]", *field.Items.Schema
	}
	for _, name := range slices.Sorted(maps.Keys(inner.Properties)) {
		shape += inner.Properties[name].Description
	}
	return innerPath, inner, shape
}

func (l *fieldList) add(parent string, object schema) {
	names := slices.Sorted(maps.Keys(object.Properties))
	// A type is listed here rather than deeper down.
	for _, name := range names {
		path, _, shape := within(parent+"."+name, object.Properties[name])
		l.seen[shape] = cmp.Or(l.seen[shape], path)
	}
	for _, name := range names {
		field := object.Properties[name]
		path, inner, shape := within(parent+"."+name, field)
		facts, meaning := typeOf(field), field.Description
		for _, start := range []string{name + " ", "is ", "are "} {
			meaning = strings.TrimPrefix(meaning, start)
		}
		// A sentence that now begins with a list of values, such as "started, then running", keeps their case.
		if meaning != "" && len(field.Enum) == 0 {
			meaning = strings.ToUpper(meaning[:1]) + meaning[1:]
		}
		if slices.Contains(object.Required, name) {
			facts += "; required"
		}
		if field.Default != nil {
			facts += "; default " + code(strings.Trim(string(field.Default.Raw), `"`))
		}
		// Kubernetes documents the fields of a condition.
		descend := name != "conditions" && shape != ""
		if descend && l.seen[shape] != path {
			meaning, descend = meaning+" Its fields are those of "+code(l.seen[shape])+".", false
		}
		_, short, _ := strings.Cut(path, ".")
		if l.WriteString(row(code(short), facts, meaning)); descend {
			l.add(path, inner)
		}
	}
}

func typeOf(field schema) string {
	var values []string
	for _, value := range field.Enum {
		values = append(values, code(strings.Trim(string(value.Raw), `"`)))
	}
	switch {
	case len(values) > 0:
		return strings.Join(values, ", ")
	case field.Items != nil && field.MaxItems != nil:
		return fmt.Sprintf("list of up to %d: %s", *field.MaxItems, typeOf(*field.Items.Schema))
	case field.Items != nil:
		return "list: " + typeOf(*field.Items.Schema)
	case field.AdditionalProperties != nil:
		return "map"
	case field.XIntOrString:
		return "integer or string"
	case field.Format == "date-time":
		return "time"
	case field.MaxLength != nil:
		return fmt.Sprintf("string (%d)", *field.MaxLength)
	}
	return field.Type
}
