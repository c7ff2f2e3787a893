package redact

import (
	"regexp"
	"strings"
)

const (
	// quotes may be escaped, and may be missing.
	quotes = `[\\"']*`
	// gap parts two fields, also where they are on two lines of a log or of a diff.
	gap = `,?(?:\s|\\[nr])*(?:\d{4}-\S+ \s*)?[+-]?\s*`
)

var (
	// nameBeforeValue finds NAME in {"name": NAME, "value": ...}, in JSON, YAML, XML or Go's print.
	nameBeforeValue = regexp.MustCompile(
		`(?i)(?:name|key)` + quotes + `\s*(?::|=>?)\s*` + quotes + `([\w.-]+)` + quotes + gap + quotes + `$`)
	// nameAfterValue finds it where the two are the other way round, on one line.
	nameAfterValue = regexp.MustCompile(
		`^\\*["'],? ?` + quotes + `(?:name|key)` + quotes + `[:=] ?` + quotes + `([\w.-]+)`,
	)
	// formField is what lies between a field's name and its value in a multipart body.
	formField = regexp.MustCompile(`^"([\w.-]+)"\r?\n\r?\n`)
	// inQuery are the names that mean a credential only in a URL.
	inQuery = set(`key code ticket`)
)

// assignment handles NAME=value, NAME: value, NAME => value and NAME -> value, quoted or not.
func (s *scanner) assignment(separator int) {
	text := s.text
	colon := text[separator] == ':'
	name := s.nameEndingAt(spanBack(text, spanBack(text, separator, 32, isBlank), 4,
		func(c byte) bool { return isQuoting(c) || c == ']' && !colon }))
	if name.start == name.end || isDigit(text[name.start]) {
		return
	}
	from := span(text, span(text, separator+1, func(c byte) bool { return c == '=' || c == '>' }), isBlank)
	kind := s.roleAt(name, from)
	isEmpty := text[separator] == '=' && isBlank(s.byteAt(separator+1)) && name.end == separator // password= user=bob
	if kind == roleNone || isEmpty || colon && s.namesObject(name) {
		return
	}
	switch c := s.byteAt(from); {
	case !inLine(c):
		if colon && s.startsLine(name.start) {
			s.nested(from, kind)
		}
	case c == '[' && (kind != roleHeader || isQuoting(s.byteAt(from+1))):
		s.list(from, kind)
	case c == '{' && !colon && kind == rolePassword:
		s.braced(from)
	default:
		s.plainPair(pair{name, separator, s.value(from, kind), kind}, from)
	}
}

// roleAt is the role of a name, or of the one that it refers to. Its value starts at from.
func (s *scanner) roleAt(name stretch, from int) role {
	switch word := s.of(name); {
	case word == "value" || word == "Value" || word == "ParameterValue":
		var found []string
		if before := s.text[max(0, name.start-2*maxName):name.start]; hasAny(before, "ame", "ey", "AME", "EY") {
			found = nameBeforeValue.FindStringSubmatch(before)
		}
		if found == nil && isQuoting(s.byteAt(from)) {
			found = nameAfterValue.FindStringSubmatch(s.ahead(s.value(from, rolePassword).end))
		}
		if found != nil {
			return roleOf(found[1], true)
		}
	case word == "name" && strings.HasSuffix(s.text[:name.start], "form-data; "):
		if found := formField.FindStringSubmatch(s.ahead(from)); found != nil {
			s.takeIfSecret(from+len(found[0]), s.roleOf(found[1]))
		}
	case isOneOf(s.byteAt(name.start-1), "?&") && inQuery[word]:
		return roleKey
	case s.byteAt(name.start-1) == '&' && word == "sig":
		return roleLikely
	default:
		return s.roleOfName(name)
	}
	return roleNone
}

// roleOfName also knows the names of two words, such as "API key".
func (s *scanner) roleOfName(name stretch) role {
	if strings.EqualFold(s.of(name), "key") && keyKinds[s.wordBefore(name.start)] {
		return roleLikely
	}
	return s.roleOf(s.of(name))
}

func (s *scanner) plainPair(p pair, from int) {
	if !p.kind.holdsSecret(s.of(p.value.stretch)) || s.isProse(p) {
		return
	}
	s.take(from, p.kind)
	if p.kind != rolePassword || p.value.quoted {
		return
	}
	// A password may have spaces in a connection string, and where it has a line to itself.
	rest := s.lineAfter(p.value.end)
	if s.byteAt(p.name.start-1) == ';' {
		rest, _, _ = strings.Cut(rest, ";")
		if s.byteAt(p.value.end+len(rest)) != ';' {
			return
		}
	} else if !isBlank(s.byteAt(from-1)) || !s.startsLine(p.name.start) {
		return
	}
	if strings.HasPrefix(rest, " ") && !strings.ContainsAny(rest, `=:#,;"'([`) && !readsAsMessage(rest) {
		s.add(p.value.start, p.value.end+len(strings.TrimRight(rest, " ")))
	}
}

// braced handles ODBC's Pwd={value}.
func (s *scanner) braced(open int) {
	content, _, closed := strings.Cut(strings.ReplaceAll(s.lineAfter(open+1), "}}", "__"), "}")
	isTemplate := strings.HasPrefix(content, "{") || isSmallNumber(content) || roleOf(content, false) != roleNone
	if closed && !isTemplate && !standsIn(content) {
		s.add(open+1, open+1+len(content))
	}
}

// maxOpenEntries is how many entries that are no secrets show that a list holds none.
const maxOpenEntries = 8

// list handles ["one", "two"] and [one].
func (s *scanner) list(open int, kind role) {
	if strings.HasPrefix(s.text[open:], markerPrefix) {
		return
	}
	for at, spared := open, 0; spared < maxOpenEntries; {
		from := span(s.text, at+1, isSpace)
		entry := s.value(from, kind)
		if entry.quoted {
			entry = valueIn(s.text, from, kind)
		} else if rest := s.ahead(from); strings.HasPrefix(rest, markerPrefix) {
			entry.end = from + strings.IndexByte(rest, ']') + 1
		} else {
			entry.stretch = stretch{from, from + span(rest, 0, func(c byte) bool { return isBare(c) && !isOneOf(c, ",[]{") })}
		}
		at = span(s.text, span(s.text, entry.end, isQuoting), isSpace)
		if !entry.quoted && !isOneOf(s.byteAt(at), ",]") {
			return // As in [Errno 2].
		}
		if content := s.of(entry.stretch); kind.holdsSecret(content) && !readsAsMessage(content) {
			s.add(entry.start, entry.end)
		} else {
			spared++
		}
		if s.byteAt(at) != ',' {
			return
		}
	}
}

// nested handles the lines under a YAML key: the entries of a list, or a value on a line of its own.
func (s *scanner) nested(lineEnd int, kind role) {
	kind = min(kind, rolePassword)
	for first := true; ; first = false {
		start := span(s.text, lineEnd, func(c byte) bool { return !inLine(c) })
		start += timeLength(s.ahead(start))
		from := span(s.text, start, isBlank)
		isEntry := strings.HasPrefix(s.text[from:], "- ")
		if isEntry {
			from = span(s.text, from+1, isBlank)
		} else if !first || from == start {
			return
		}
		entry := valueIn(s.text, from, kind)
		lineEnd = span(s.text, entry.end, inLine)
		rest := strings.Trim(s.text[entry.end:lineEnd], " \t\"',")
		if rest != "" && rest[0] != '#' {
			return
		}
		if content := s.of(entry.stretch); kind.holdsSecret(content) && (isEntry || mayBePassword(content)) {
			s.add(entry.start, entry.end)
		}
	}
}

// tuple handles ('name', 'value'), as in a list of headers or in define('DB_PASSWORD', 'value').
func (s *scanner) tuple(comma int) {
	end := spanBack(s.text, comma, 4, func(c byte) bool { return isQuoting(c) || c == '>' })
	if end == comma {
		return
	}
	name := s.nameEndingAt(end)
	open := spanBack(s.text, name.start, 4, func(c byte) bool { return isQuoting(c) || c == '<' })
	opener := s.byteAt(spanBack(s.text, open, 32, func(c byte) bool { return isSpace(c) || c == 'b' }) - 1)
	if open == name.start || !isOneOf(opener, "([{,") || s.byteAt(name.start) == '-' {
		return
	}
	kind := s.roleOf(s.of(name))
	if kind == roleNone {
		return
	}
	from := span(s.text, comma+1, isSpace)
	second := s.value(from, kind)
	content := s.of(second.stretch)
	// Between other brackets, two strings are more often a list of names.
	isPair := opener == '(' && !namesField(content) && !readsAsMessage(content) && !isGeneratedName(content)
	if second.quoted && (isPair || mayBePassword(content)) {
		s.takeIfSecret(from, kind)
	}
}

// call handles setPassword("value") and SQL's PASSWORD('value').
func (s *scanner) call(open int) {
	if end := spanBack(s.text, open, 1, isBlank); strings.EqualFold(s.text[max(0, end-len("values")):end], "values") {
		s.row(end-len("values"), open)
	}
	name := s.of(s.nameEndingAt(open))
	if !isQuoting(s.byteAt(open + 1)) {
		s.typed(name, open+1)
		return
	}
	kind := s.roleOf(name)
	if kind < roleToken {
		return
	}
	content := s.of(s.value(open+1, kind).stretch)
	sets := kind == rolePassword && (name == "PASSWORD" || hasAny(name, "set", "with"))
	if sets && !namesField(content) || looksRandom(content) {
		s.takeIfSecret(open+1, kind)
	}
}

// typed handles Token(value), as Scala and Python print an object. A frame of a stack trace has a dot in its name.
func (s *scanner) typed(name string, from int) {
	if name == "" || !isUpper(name[0]) || strings.Contains(name, ".") || s.roleOf(name) < roleToken {
		return
	}
	rest := s.ahead(from)
	content := rest[:span(rest, 0, func(c byte) bool { return isBare(c) && !isOneOf(c, "()[,") })]
	if s.byteAt(from+len(content)) == ')' && looksRandom(content) && !isGeneratedName(content) {
		s.add(from, from+len(content))
	}
}

// row handles SQL's (name, password) VALUES ('app', 'value'), whose keyword and bracket are at the two places.
func (s *scanner) row(keyword, open int) {
	before, closed := strings.CutSuffix(strings.TrimSpace(s.lineBefore(keyword)), ")")
	if !closed {
		return
	}
	at := open
	for column := range strings.SplitSeq(before[strings.LastIndexByte(before, '(')+1:], ",") {
		from := span(s.text, at+1, isBlank)
		cell := s.value(from, rolePassword)
		if cell.quoted {
			s.takeIfSecret(from, s.roleOf(strings.Trim(column, " \"`")))
			from = cell.end
		}
		next := strings.IndexByte(s.lineAfter(from), ',')
		if next < 0 {
			return
		}
		at = from + next
	}
}
