package main

import (
	"fmt"
	"strings"
)

const (
	indent = "   "
	width  = 100
)

// say prints a paragraph, wrapped at spaces.
func say(format string, args ...any) { wrap(indent, fmt.Sprintf(format, args...)) }

// field prints a labelled value, wrapped under itself.
func field(label, format string, args ...any) {
	wrap(fmt.Sprintf("%s%-13s", indent, label), fmt.Sprintf(format, args...))
}

func wrap(lead, text string) {
	line := lead
	for word := range strings.FieldsSeq(text) {
		if len(line) > len(lead) && len(line)+len(word) > width {
			fmt.Println(strings.TrimRight(line, " "))
			line = strings.Repeat(" ", len(lead))
		}
		line += word + " "
	}
	fmt.Println(strings.TrimRight(line, " "))
}

// block prints text as it is, set in, and then an empty line.
func block(text string) {
	for line := range strings.Lines(text) {
		fmt.Println(indent + strings.TrimRight(line, " \n"))
	}
	fmt.Println()
}

func command(args []string, output string) {
	block("$ kubectl " + strings.Join(args, " ") + "\n" + output)
}
