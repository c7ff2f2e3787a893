package evidence

import (
	"net/netip"
	"slices"
	"strings"
)

// condense groups the entries of a log that differ only in times, ids and counts.
func condense(lines []Line) []Pattern {
	var patterns []Pattern
	var newest []entry
	// byText spares parsing an entry whose like was seen before; byRecord is what defines a pattern.
	byText, byRecord := map[string]int{}, map[record]int{}
	for start := 0; start < len(lines); {
		if isBlank(lines[start].Text) {
			start++
			continue
		}
		e := nextEntry(lines, start)
		text := mask(strings.Join(e.told, "\n"))
		at, seen := byText[text]
		if !seen {
			key := parseRecord(e)
			key.message, key.detail = mask(key.message), mask(key.detail)
			if at, seen = byRecord[key]; !seen {
				at, byRecord[key] = len(patterns), len(patterns)
				patterns, newest = append(patterns, Pattern{}), append(newest, e)
			}
			byText[text] = at
		}
		patterns[at].count(lines[start], start)
		newest[at], start = e, e.end
	}
	for i, e := range newest {
		patterns[i].describe(lines, e)
	}
	return patterns
}

func (p *Pattern) count(line Line, index int) {
	p.Count++
	p.LastLine = index
	if p.First.IsZero() {
		p.First = line.At
	}
	p.Last = latest(p.Last, line.At)
}

func (p *Pattern) describe(lines []Line, e entry) {
	texts := make([]string, 0, e.end-e.start)
	for _, line := range lines[e.start:e.end] {
		texts = append(texts, line.Text)
	}
	r := parseRecord(e)
	p.Sample, p.Message, p.Level, p.Stack = strings.Join(texts, "\n"), r.message, r.level, r.stack
	if p.Message == "" {
		p.Message = texts[0]
	}
}

// mask replaces times, ids and counts with #, and keeps hosts, ports and status codes.
func mask(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for start := 0; start < len(text); start++ {
		if !isWordByte(text[start]) {
			continue
		}
		end, digits := start, 0
		for ; end < len(text) && (isWordByte(text[end]) || isJoiner(text, end)); end++ {
			if isDigit(text[end]) {
				digits++
			}
		}
		if token := text[start:end]; isEmail(token) || digits > 0 && !isTelling(text[:start], token, text[end:], digits) {
			out.WriteString(text[done:start])
			out.WriteByte('#')
			done = end
		}
		start = end
	}
	out.WriteString(text[done:])
	return out.String()
}

// isJoiner reports whether a sign stands inside a token, as in db-0.db:5432.
func isJoiner(text string, i int) bool {
	c := text[i]
	return (c == '-' || c == '.' || c == ':' || c == '@') && i+1 < len(text) && isWordByte(text[i+1])
}

func isEmail(token string) bool {
	_, domain, ok := strings.Cut(token, "@")
	return ok && strings.Contains(domain, ".") && !strings.Contains(token, ":")
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// isTelling reports whether a token with digits names a host, a port, a status or a level.
func isTelling(before, token, after string, digits int) bool {
	if digits == len(token) {
		return len(token) <= 5 && isCode(before, token, after)
	}
	host, port, _ := strings.Cut(token, ":")
	if isDigit(token[0]) && strings.Count(host, ".") == 3 {
		_, err := netip.ParseAddr(host)
		isClient := before == "" || strings.HasPrefix(after, "->") || slices.Contains([]string{"from", "client", "serving"}, lastWord(before))
		return err == nil && !isClient
	}
	if !isLetter(token[0]) {
		return false
	}
	if before == "" && len(token) == len("E0102") && digits == 4 {
		return true // klog's level and date
	}
	dot := strings.LastIndexByte(host, '.')
	isDomain := dot > 0 && isLetter(host[dot+1])
	return digits <= 2 && len(token) > 2*digits+1 && token[1:] != strings.ToUpper(token[1:]) || digits == 1 ||
		isDomain || isNumber(port) && len(port) <= 5 || strings.HasSuffix(before, "://")
}

func isCode(before, number, after string) bool {
	word := strings.ToLower(lastWord(before))
	for _, ending := range []string{"status", "code", "port", "errno", "error", "signal", "level", "sqlstate"} {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	if strings.HasSuffix(before, "]:") || strings.HasSuffix(before, " :") {
		return true // [::1]:5432, :8080
	}
	if len(number) != 3 || number[0] > '5' {
		return false
	}
	hasReason := len(after) > 2 && after[0] == ' ' && after[1] >= 'A' && after[1] <= 'Z'
	inAccessLog := strings.HasSuffix(before, `" `) || strings.HasSuffix(before, "| ") || hasAnyPrefix(before, "GET ", "POST ", "PUT ", "DELETE ")
	return hasReason || inAccessLog || slices.Contains([]string{"http", "returned", "responded", "response", "got", "with"}, word)
}

// lastWord is the word that leads up to a value, as in `status": ` or `port=`.
func lastWord(text string) string {
	end := len(text)
	for end > 0 && len(text)-end < 4 && strings.IndexByte(` "':=\(`, text[end-1]) >= 0 {
		end--
	}
	start := end
	for start > 0 && isLetter(text[start-1]) {
		start--
	}
	return text[start:end]
}
