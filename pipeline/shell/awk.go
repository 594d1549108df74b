package shell

import (
	"slices"
	"strings"
)

// slash says what a / would mean after the last token of an awk program.
type slash int

const (
	unclear slash = iota // the awks disagree, and so would see different strings
	startsRegexp
	divides
)

// awkScanner looks for the ways out of awk: system, pipes, redirected print,
// getline, and gawk's @ and ARGV.
type awkScanner struct {
	rest     string
	slash    slash
	word     string // the last token, if it was a word
	parens   []bool // for each open one, whether it holds a statement's condition
	printing bool
}

func harmlessAwk(program string) bool {
	s := awkScanner{rest: program, slash: startsRegexp}
	for ok := ascii(program); ok; ok = s.token() {
		if s.rest = strings.TrimLeft(s.rest, " \t"); s.rest == "" {
			return true
		}
	}
	return false
}

func (s *awkScanner) token() bool {
	if after := strings.TrimLeft(s.rest, letters+digits+"_."); after != s.rest {
		s.word, s.rest = s.rest[:len(s.rest)-len(after)], after
		return s.name()
	}
	c, before, word := s.rest[0], s.slash, s.word
	s.rest, s.slash, s.word = s.rest[1:], startsRegexp, ""
	ok := true
	switch c {
	case '"':
		s.slash = unclear
		return s.skipString()
	case '/':
		s.slash = unclear
		if before != startsRegexp {
			return before == divides && !strings.HasPrefix(s.rest, "=")
		}
		s.rest, ok = skipRegexp(s.rest, '/')
	case '|':
		s.rest, ok = strings.CutPrefix(s.rest, "|")
	case '>':
		s.slash = unclear
		return !s.printing || len(s.parens) > 0
	case '(':
		s.parens = append(s.parens, slices.Contains([]string{"if", "while", "for", "switch"}, word))
	case ')':
		last := len(s.parens) - 1
		if last < 0 {
			return false
		}
		if s.slash = divides; s.parens[last] {
			s.slash = unclear
		}
		s.parens = s.parens[:last]
	case ']':
		s.slash = divides
	case ';', '}':
		s.printing = false
	case '\n':
		// After a value a newline ends the statement, unless a parenthesis is open.
		if before != startsRegexp && len(s.parens) > 0 {
			return false
		}
	case '{', ',', '!', '~', '&', '=':
	case '+', '-', '*', '%', '^', '<', '?', ':', '$', '[':
		s.slash = unclear
	default:
		return false
	}
	return ok
}

func (s *awkScanner) name() bool {
	s.slash = divides
	// 1print is two tokens to awk.
	if only(s.word[:1], digits+".") || strings.Contains(s.word, ".") {
		return only(s.word, digits+".eE")
	}
	switch s.word {
	case "system", "getline", "extension", "ARGV", "SYMTAB":
		return false
	case "print", "printf":
		s.printing, s.slash = true, unclear
		return len(s.parens) == 0
	}
	if slices.Contains(strings.Fields(awkWords), s.word) {
		s.slash = unclear
	}
	return true
}

// awkWords are not variables, so a slash after one need not divide.
const awkWords = `BEGIN END BEGINFILE ENDFILE break case continue default delete do else exit for func function
	if in next nextfile return switch while and asort asorti atan2 bindtextdomain close compl cos dcgettext
	dcngettext exp fflush gensub gsub index int isarray length log lshift match mkbool mktime or patsplit rand
	rshift sin split sprintf sqrt srand strftime strtonum sub substr systime tolower toupper typeof xor`

func (s *awkScanner) skipString() bool {
	for i := 0; i < len(s.rest) && s.rest[i] != '\n'; i++ {
		switch s.rest[i] {
		case '\\':
			i++
		case '"':
			s.rest = s.rest[i+1:]
			return true
		}
	}
	return false
}
