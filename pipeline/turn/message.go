package turn

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// MaxCharacters is Codex's limit for one message.
const MaxCharacters = 1 << 20

const defaultInstructions = "You are answering in a terminal, between shell commands. " +
	"Lead with the answer and keep it short. " +
	"Run a command or open a file only when the answer or the task depends on it."

const codeInstructions = "Put the result in one fenced code block, ready to use as it is: " +
	"the rest of your reply is discarded."

// The tags let a model tell the parts apart, and Typed undo Compose.
const (
	openInstructions  = "<hmm_instructions>\n"
	closeInstructions = "\n</hmm_instructions>\n\n"
	openAttachment    = "\n\n<attachment>\n"
	closeAttachment   = "\n</attachment>"
)

var errTooLong = errors.New("the prompt is over the limit of 1,048,576 characters; " +
	"send a part of it, or name the file and let the model read it")

// Compose returns what the model receives. The instructions are a prefix
// because that is the only form that Codex honours on a resumed thread.
func (o *Options) Compose(p Prompt) (string, error) {
	message, instructions := p.Text, o.Instructions
	if o.Host != "" {
		instructions += "\n" + o.remoteInstructions()
	}
	if o.WantCode {
		instructions += "\n" + codeInstructions
	}
	instructions += "\n" + o.Context
	if instructions = strings.TrimSpace(strings.ToValidUTF8(instructions, "\ufffd")); instructions != "" {
		message = openInstructions + instructions + closeInstructions + message
	}
	if p.Attachment != "" {
		message += openAttachment + p.Attachment + closeAttachment
	}
	if len(message) > MaxCharacters && utf8.RuneCountInString(message) > MaxCharacters {
		return "", errTooLong
	}
	return message, nil
}

func (o *Options) remoteInstructions() string {
	text := "This conversation is about the remote machine " + o.Host + ". Paths, processes, logs, services, disks and " +
		"packages are that machine's unless the user says otherwise. Run commands there with the `shell` tool of the " +
		"`remote` MCP server. Your own shell is on another machine, and ssh does not work from it."
	if o.Mode == ReadOnly && !o.Ask {
		text += " In this turn the tool runs only commands that read."
	}
	return text
}

// Typed takes apart a message that Compose may have built.
func Typed(message string) (p Prompt) {
	if strings.HasPrefix(message, openInstructions) {
		if _, rest, ok := strings.Cut(message, closeInstructions); ok {
			message = rest
		}
	}
	if inner, ok := strings.CutSuffix(message, closeAttachment); ok {
		if p.Text, p.Attachment, ok = strings.Cut(inner, openAttachment); ok {
			return p
		}
	}
	return Prompt{Text: message}
}
