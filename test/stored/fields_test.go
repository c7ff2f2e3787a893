package stored

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

var fieldsFile = flag.String("fields", "", "write the fields of the present CRDs to this file")

// fieldsOf lists each field with its type, and each value of an enumeration.
func fieldsOf(path string, schema *extensionsv1.JSONSchemaProps, required bool) []string {
	lines := []string{strings.TrimSpace(path + " " + schema.Type)}
	if required {
		lines[0] += " required"
	}
	for _, value := range schema.Enum {
		lines = append(lines, fmt.Sprintf("%s = %s", path, value.Raw))
	}
	if schema.Items != nil {
		lines = append(lines, fieldsOf(path+"[]", schema.Items.Schema, false)...)
	}
	for name, field := range schema.Properties {
		lines = append(lines, fieldsOf(path+"."+name, &field, slices.Contains(schema.Required, name))...)
	}
	return lines
}

// The recorded objects cannot use every field, so the schemas are compared as well.
func TestFields(t *testing.T) {
	g := NewWithT(t)
	var present []string
	for _, file := range glob(g, "../../config/crd/bases/*.yaml") {
		var crd extensionsv1.CustomResourceDefinition
		g.Expect(yaml.Unmarshal(read(g, file), &crd)).To(Succeed())
		for _, version := range crd.Spec.Versions {
			present = append(
				present,
				fieldsOf(version.Name+"/"+crd.Spec.Names.Kind, version.Schema.OpenAPIV3Schema, false)...)
		}
	}
	slices.Sort(present)
	if *fieldsFile != "" {
		g.Expect(os.WriteFile(*fieldsFile, []byte(strings.Join(present, "\n")+"\n"), 0o600)).To(Succeed())
	}
	for _, file := range glob(g, "testdata/*/fields.txt") {
		released := strings.Split(strings.TrimSpace(string(read(g, file))), "\n")
		var broken []string
		for _, line := range released {
			if !slices.Contains(present, line) && !slices.Contains(present, strings.TrimSuffix(line, " required")) {
				broken = append(broken, "gone or changed: "+line)
			}
		}
		for _, line := range present {
			if strings.HasSuffix(line, " required") && !slices.Contains(released, line) {
				parent := line[:strings.LastIndex(line, ".")] + " "
				if slices.ContainsFunc(released, func(old string) bool { return strings.HasPrefix(old, parent) }) {
					broken = append(broken, "newly required: "+line)
				}
			}
		}
		g.Expect(broken).To(BeEmpty(), file)
	}
}

// The manual's table of settings is generated from the code, so it has every key that a file may have.
func TestSettings(t *testing.T) {
	g := NewWithT(t)
	present := string(read(g, "../../docs/settings.md"))
	for _, file := range glob(g, "testdata/*/settings.txt") {
		var gone []string
		for keyAndType := range strings.Lines(string(read(g, file))) {
			if !strings.Contains(present, strings.TrimSpace(keyAndType)) {
				gone = append(gone, keyAndType)
			}
		}
		g.Expect(gone).To(BeEmpty(), file)
	}
}
