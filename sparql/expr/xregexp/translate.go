package xregexp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxDepth = 200
	maxCount = 100_000
	// maxWork bounds the characters and class ranges that a pattern expands to. \w alone is about 800 ranges.
	maxWork = 300_000
)

var errTooComplex = errors.New("the pattern is too large or too deeply nested")

// translator reads XPath's syntax and writes one that both engines read alike, with every class spelled out.
type translator struct {
	rest string
	out  []byte
	err  error

	dotAll, multiline, ignoreCase, quoted bool
	// closed tells for each capturing group so far whether it has ended.
	closed      []bool
	depth, work int
	backtracks  bool
}

func translate(source, flags string) *translator {
	t := &translator{rest: source, quoted: strings.Contains(flags, "q")}
	if inline, rest, found := strings.Cut(source, ")"); found && !t.quoted && len(inline) > 2 &&
		inline[:2] == "(?" && strings.Trim(inline[2:], "smix") == "" {
		flags, t.rest = flags+inline[2:], rest
	}
	t.dotAll, t.multiline, t.ignoreCase = strings.Contains(flags, "s"), strings.Contains(flags, "m"), strings.Contains(flags, "i")
	if strings.Trim(flags, "smixq") != "" {
		t.fail(fmt.Errorf("the flags %.20q are not among s, m, i, x and q", flags))
	}
	if t.quoted {
		for t.rest != "" {
			t.literal(t.next())
		}
		return t
	}
	if strings.Contains(flags, "x") {
		t.rest = withoutSpace(t.rest)
	}
	t.alternatives()
	t.require(t.rest == "", "a ) has no (")
	return t
}

// withoutSpace removes the white space outside character classes.
func withoutSpace(source string) string {
	depth, escaped := 0, false
	return strings.Map(func(r rune) rune {
		switch {
		case depth == 0 && strings.ContainsRune(" \t\r\n", r):
			return -1
		case escaped || r == '\\':
			escaped = !escaped
		case r == '[':
			depth++
		case r == ']' && depth > 0:
			depth--
		}
		return r
	}, source)
}

// fail keeps the first error and drops the remaining text, which ends every loop.
func (t *translator) fail(err error) {
	if t.rest = ""; t.err == nil {
		t.err = err
	}
}

func (t *translator) require(condition bool, complaint string) {
	if !condition {
		t.fail(errors.New(complaint))
	}
}

func (t *translator) spend(work int) {
	if t.work += work; t.work > maxWork || t.depth > maxDepth {
		t.fail(errTooComplex)
	}
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	t.require(t.rest != "", "the pattern ends too early")
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	t.spend(1)
	return r
}

func (t *translator) write(text string) { t.out = append(t.out, text...) }

func (t *translator) alternatives() {
	for t.rest != "" && t.rest[0] != ')' {
		if t.accept("|") {
			t.spend(1)
			t.write("|")
			continue
		}
		t.atom()
		t.quantifier()
	}
}

func (t *translator) atom() {
	switch r := t.next(); r {
	case '(':
		t.group()
	case '[':
		t.set(t.class())
	case '.':
		if t.dotAll {
			t.write(`(?s:.)`)
		} else {
			t.write(`[^\n\r]`)
		}
	case '^', '$':
		switch {
		case t.multiline:
			t.write("(?m:" + string(r) + ")")
		case r == '^':
			t.write(`(?:\A)`)
		default:
			t.write(`(?:\z)`)
		}
	case '\\':
		t.escapedAtom()
	case '?', '*', '+', '{':
		t.fail(fmt.Errorf("%c has nothing to repeat", r))
	default:
		t.literal(r)
	}
}

func (t *translator) group() {
	opener, number := "(", 0
	for _, special := range [...]string{"?:", "?=", "?!", "?<=", "?<!"} {
		if t.accept(special) {
			opener, t.backtracks = "("+special, t.backtracks || special != "?:"
			break
		}
	}
	if opener == "(" {
		t.closed = append(t.closed, false)
		number = len(t.closed)
	}
	t.depth++
	t.spend(1)
	t.write(opener)
	t.alternatives()
	t.require(t.accept(")"), "a ( has no )")
	t.write(")")
	if t.depth--; number > 0 {
		t.closed[number-1] = true
	}
}

func (t *translator) quantifier() {
	switch {
	case t.rest != "" && strings.IndexByte("?*+", t.rest[0]) >= 0:
		t.write(string(t.next()))
	case t.accept("{"):
		least := t.count()
		t.write("{" + strconv.Itoa(least))
		if t.accept(",") {
			if t.write(","); startsWithDigit(t.rest) {
				most := t.count()
				t.require(least <= most, "the counts in { } are in the wrong order")
				t.write(strconv.Itoa(most))
			}
		}
		t.require(t.accept("}"), "a { has no }")
		t.write("}")
	default:
		return
	}
	if t.accept("?") {
		t.write("?")
	}
}

func (t *translator) count() (n int) {
	t.require(startsWithDigit(t.rest), "a { needs a count after it")
	for startsWithDigit(t.rest) {
		if n = n*10 + int(t.next()-'0'); n > maxCount {
			t.fail(fmt.Errorf("a count in { } is greater than %d", maxCount))
		}
	}
	return n
}

func (t *translator) escapedAtom() {
	switch {
	case startsWithDigit(t.rest):
		var number int
		number, t.rest = groupNumber(t.rest, len(t.closed))
		t.require(number >= 1 && number <= len(t.closed) && t.closed[number-1], "a back-reference names no finished group")
		// A group that took no part matches the empty string here.
		reference := fmt.Sprintf(`(?(%d)\k<%[1]d>|)`, number)
		if t.backtracks = true; t.ignoreCase {
			reference = "(?i:" + reference + ")"
		}
		t.write(reference)
	case strings.HasPrefix(t.rest, "b"), strings.HasPrefix(t.rest, "B"):
		t.backtracks = true // regexp knows word boundaries only in ASCII
		t.write(`(?:\` + string(t.next()) + ")")
	default:
		if r, class := t.escape(); class != nil {
			t.set(class)
		} else {
			t.literal(r)
		}
	}
}

// escape reads what follows a backslash: one character, or a class if that is not nil.
func (t *translator) escape() (rune, runeSet) {
	r := t.next()
	var class runeSet
	switch r {
	case 'n', 'r', 't':
		return rune("\n\r\t"[strings.IndexRune("nrt", r)]), nil
	case 's', 'S', 'd', 'D', 'w', 'W', 'i', 'I', 'c', 'C':
		class = shorthand(unicode.ToLower(r))
	case 'p', 'P':
		t.require(t.accept("{"), `\p needs a name in { }`)
		name, rest, closed := strings.Cut(t.rest, "}")
		if t.rest, class = rest, property(name); class == nil || !closed {
			t.fail(fmt.Errorf("%.40q is no Unicode category or block", name))
		}
	default:
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			t.fail(fmt.Errorf(`\%c is not an escape of XPath`, r))
		}
		return r, nil
	}
	if t.spend(len(class)); unicode.IsUpper(r) {
		class = class.complement()
	}
	return 0, class
}

// class reads a character class after its [.
func (t *translator) class() runeSet {
	t.depth++
	negated, empty := t.accept("^"), true
	var members, subtracted runeSet
	for ; t.rest != "" && t.rest[0] != ']'; empty = false {
		if !empty && t.accept("-[") {
			subtracted = t.class()
			break
		}
		members = append(members, t.classPart()...)
	}
	t.require(t.accept("]"), "a [ has no ]")
	t.require(!empty, "a character class is empty")
	t.depth--
	if members = members.normal(); !negated {
		members = members.complement()
	}
	t.spend(len(subtracted))
	return append(members, subtracted...).normal().complement()
}

func (t *translator) classPart() runeSet {
	low, class := t.classCharacter()
	if class != nil {
		return class
	}
	high := low
	if len(t.rest) > 1 && t.rest[1] != ']' && t.rest[1] != '[' && t.accept("-") {
		high, class = t.classCharacter()
		t.require(class == nil && low <= high, "a range in [ ] must run from a character to a later one")
	}
	return t.span(low, high)
}

func (t *translator) classCharacter() (rune, runeSet) {
	r := t.next()
	if r == '\\' {
		return t.escape()
	}
	t.require(r != '[', `a [ inside [ ] needs a \ before it`)
	return r, nil
}

// span returns a range of characters with, under the flag i, their other cases. Classes such as \p{Lu} keep theirs.
func (t *translator) span(low, high rune) runeSet {
	set := runeSet{{low, high}}
	if t.ignoreCase {
		others, work := otherCases(low, high)
		set = append(set, others...)
		t.spend(work)
	}
	return set
}

func (t *translator) literal(r rune) {
	if set := t.span(r, r); len(set) > 1 {
		t.set(set.normal())
	} else {
		t.character(r)
	}
}

func (t *translator) character(r rune) {
	if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		t.out = append(t.out, byte(r))
	} else {
		t.out = fmt.Appendf(t.out, `\x{%X}`, r)
	}
}

func (t *translator) set(set runeSet) {
	if len(set) == 0 {
		t.write(`[^\s\S]`)
		return
	}
	t.write("[")
	for _, r := range set {
		if t.character(r.low); r.high > r.low {
			t.write("-")
			t.character(r.high)
		}
	}
	t.write("]")
}
