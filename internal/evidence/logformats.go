package evidence

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// record is what one log entry says.
type record struct {
	level   Level
	message string
	// detail holds the fields beside the message that tell entries apart: hosts, ports and status codes.
	detail string
	stack  bool
}

var (
	levelNames = map[string]Level{
		"trace": LevelDebug, "trce": LevelDebug, "debug": LevelDebug, "dbug": LevelDebug, "dbg": LevelDebug, "verbose": LevelDebug,
		"info": LevelInfo, "inf": LevelInfo, "information": LevelInfo, "notice": LevelInfo, "note": LevelInfo, "log": LevelInfo,
		"warn": LevelWarn, "warning": LevelWarn, "wrn": LevelWarn,
		"error": LevelError, "err": LevelError, "eror": LevelError, "erro": LevelError, "fail": LevelError, "severe": LevelError,
		"fatal": LevelFatal, "ftl": LevelFatal, "fata": LevelFatal, "panic": LevelFatal, "dpanic": LevelFatal, "crit": LevelFatal,
		"critical": LevelFatal, "emerg": LevelFatal, "emergency": LevelFatal,
	}
	// levelCodes are those of pino and bunyan, and the letters of klog and MongoDB.
	levelCodes = map[string]Level{
		"10": LevelDebug, "20": LevelDebug, "30": LevelInfo, "40": LevelWarn, "50": LevelError, "60": LevelFatal,
		"i": LevelInfo, "w": LevelWarn, "e": LevelError, "f": LevelFatal,
	}
	levelFields   = []string{"level", "severity", "lvl", "levelname", "loglevel", "log.level", "severitytext", "@l", "s"}
	messageFields = []string{"message", "msg", "event", "log", "body", "@m", "@mt"}
	errorFields   = []string{
		"error", "err", "error.message", "err.message", "exception", "exception.message", "thrown.message", "attr.error", "cause", "reason",
	}
	stackFields  = []string{"stack", "stacktrace", "stack_trace", "exc_info", "err.stack", "error.stack", "error.stack_trace", "@x"}
	detailFields = []string{"status", "code", "host", "port", "addr", "address", "url", "upstream", "target", "endpoint"}

	klogHeader = regexp.MustCompile(`^([IWEF])\d{4} [\d:.]+ +\d+ [^ \]]+\] `)
	logfmtPair = regexp.MustCompile(`^\s*([\w.@/-]+)=("(?:[^"\\]|\\.)*"|\S*)`)
)

func parseRecord(e entry) record {
	text := strings.Join(e.told, "\n")
	r, ok := structuredRecord(text)
	if !ok {
		r = plainRecord(text)
	}
	if r.stack = r.stack || e.stack; r.stack && r.level == LevelUnknown {
		r.level = LevelError
	}
	return r
}

func structuredRecord(text string) (record, bool) {
	fields := jsonFields(text)
	if fields == nil {
		fields = logfmtFields(text)
	}
	if fields == nil {
		return record{}, false
	}
	r := record{level: levelOf(firstOf(fields, levelFields)), stack: firstOf(fields, stackFields) != ""}
	parts := []string{firstOf(fields, messageFields)}
	for _, name := range errorFields {
		if value := fields[name]; !strings.Contains(strings.Join(parts, ": "), value) {
			parts = append(parts, value)
		}
	}
	if r.message = strings.TrimSpace(strings.TrimPrefix(strings.Join(parts, ": "), ": ")); r.message == "" {
		r.message = text
	}
	var details []string
	for name, value := range fields {
		isDetail := slices.ContainsFunc(detailFields, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if isDetail && !strings.Contains(name, "remote") && !strings.Contains(name, "client") {
			details = append(details, name+"="+value)
		}
	}
	slices.Sort(details)
	r.detail = strings.Join(details, " ")
	return r, true
}

func firstOf(fields map[string]string, names []string) string {
	for _, name := range names {
		if value := fields[name]; value != "" {
			return value
		}
	}
	return ""
}

func levelOf(name string) Level {
	name = strings.ToLower(name)
	return max(levelNames[name], levelCodes[name])
}

// jsonFields flattens a JSON line, with names in lower case. It returns nil for any other line.
func jsonFields(text string) map[string]string {
	var tree map[string]any
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &tree) != nil {
		return nil
	}
	fields := make(map[string]string, len(tree))
	for _, field := range flatten(nil, "", tree) {
		fields[strings.ToLower(field.Path)] = field.Value
	}
	return fields
}

// logfmtFields returns nil unless the whole line is pairs, and has a level or a message.
func logfmtFields(text string) map[string]string {
	if equals := strings.IndexByte(text, '='); equals < 0 || strings.Contains(text[:equals], " ") {
		return nil
	}
	fields := map[string]string{}
	for !isBlank(text) {
		pair := logfmtPair.FindStringSubmatch(text)
		if pair == nil {
			return nil
		}
		value, err := strconv.Unquote(pair[2])
		if err != nil {
			value = pair[2]
		}
		fields[strings.ToLower(pair[1])], text = value, text[len(pair[0]):]
	}
	if firstOf(fields, levelFields) == "" && firstOf(fields, messageFields) == "" {
		return nil
	}
	return fields
}

func plainRecord(text string) record {
	if header := klogHeader.FindStringSubmatch(text); header != nil {
		return record{level: levelOf(header[1]), message: text[len(header[0]):]}
	}
	if hasAnyPrefix(text, "fatal error: ", "Unhandled exception", `Exception in thread "main"`) {
		return record{level: LevelFatal, message: text}
	}
	return record{level: statedLevel(text), message: text}
}

// statedLevel finds a level near the start of a line: in capitals, in brackets, or before a colon
// with no prose ahead of it. The word "error" in a sentence states nothing.
func statedLevel(text string) Level {
	const reach = 100
	prose := 0
	for start := 0; start < min(len(text), reach) && prose < 4; start++ {
		end := start
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		word, before, after := text[start:end], text[:start], text[end:]
		if level := levelNames[strings.ToLower(word)]; level != LevelUnknown {
			switch {
			case word == strings.ToUpper(word), strings.HasSuffix(before, "level="),
				strings.HasSuffix(before, "[") && strings.HasPrefix(after, "]"),
				prose == 0 && hasAnyPrefix(after, ":", "\t"):
				return level
			}
		}
		if len(word) > 1 && isLetter(word[0]) && strings.HasPrefix(after, " ") {
			prose++
		}
		start = end
	}
	return LevelUnknown
}
