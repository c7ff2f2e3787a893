package config

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTOMLEntries bounds a file's keys and values, since the decoder's time grows with the square of their number.
const maxTOMLEntries = 50_000

func tomlToJSON(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset(data)
	// The decoder reports what does not parse.
	for count := 0; parser.NextExpression(); {
		if count += entriesIn(parser.Expression()); count > maxTOMLEntries {
			return nil, fmt.Errorf("it is over the limit of %d keys and values", maxTOMLEntries)
		}
	}
	var tree map[string]any
	err = toml.Unmarshal(data, &tree)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	} else if err != nil {
		return nil, err
	}
	return json.Marshal(tree)
}

func entriesIn(node *unstable.Node) (count int) {
	if node.Kind != unstable.KeyValue {
		count++
	}
	for children := node.Children(); children.Next(); {
		count += entriesIn(children.Node())
	}
	return count
}
