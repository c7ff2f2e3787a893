package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/internal/platform/yamltext"
)

// usualFile is relative to the working directory.
const usualFile = "config/alert-sources.yaml"

// maxFileBytes is four times what a ConfigMap can hold.
const maxFileBytes = 4 << 20

// RoleFile is the file that was named, or else the usual one if it exists. It is not for the sandbox, which
// lacks the variables that the file may count on, nor for the commands that a person runs in any checkout, whose files
// must not say where that person's tokens go.
func RoleFile(named string) string {
	if _, err := os.Stat(usualFile); named == "" && err == nil {
		return usualFile
	}
	return named
}

// decodeFile goes by the file's name: all but *.toml is YAML.
func (c *Config) decodeFile(path string, data []byte) error {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return c.decode(data, tomlToJSON)
	}
	err := c.decode(data, yamlToJSON)
	if err == nil {
		return nil
	}
	if _, notTOML := tomlToJSON(data); notTOML == nil {
		return fmt.Errorf("%w; a TOML file's name must end in .toml", err)
	}
	return err
}

func yamlToJSON(data []byte) ([]byte, error) {
	if err := yamltext.Check(data); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSONStrict(data)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return data, err
}
