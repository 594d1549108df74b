package shell

import "strings"

// arguments are those of a call, freed from order and spelling.
type arguments struct {
	options  []string // clusters taken apart; one with a value is there both with and without it
	operands []operand
}

type operand struct {
	word
	afterOption bool
}

func (c call) split() arguments {
	var out arguments
	name := c.name()
	u := usages()[name]
	dashes, afterOption := false, false
	for i := 0; i < len(c.args); i++ {
		text := c.args[i].text
		switch {
		case dashes || !isOption(c.args[i]):
			out.operands = append(out.operands, operand{c.args[i], afterOption})
			afterOption = false
			continue
		case text == "--":
			dashes, out.options = true, append(out.options, text)
		case text[1] == '-' || name == "find":
			option, _, valued := strings.Cut(text, "=")
			if out.options = append(out.options, shortest(name, option)); valued {
				out.options = append(out.options, text)
			}
		default:
			for _, letter := range text[1:] {
				out.options = append(out.options, shortest(name, "-"+string(letter)))
			}
		}
		if afterOption = !u.takesNext(text); !afterOption && i+1 < len(c.args) {
			i++
			out.options = append(out.options, text+"="+c.args[i].text)
		}
	}
	return out
}

// shortest gives one spelling to the options that patterns mostly name.
func shortest(program, option string) string {
	switch {
	case option == "--force":
		return "-f"
	case program == "rm" && (option == "-R" || strings.HasPrefix(option, "--r")):
		return "-r"
	case option == "--recursive" && strings.HasPrefix(program, "ch"):
		return "-R"
	default:
		return option
	}
}
