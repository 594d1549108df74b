package assemble

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/state"
	"hmm/pipeline/term"
	"hmm/pipeline/turn"
)

// pipe is the stages of a turn.
type pipe struct{ source, session, render pipeline.Stage }

func (c *call) findStages() (p pipe, err error) {
	source, own := "hmm-codex", c.codexFlags
	if c.turn.Agent.Direct() {
		source, own = "hmm-agent", c.agentFlags
	}
	if p.source, err = pipeline.Find(source, cli.Forward(append(c.sourceFlags, own)...)); err != nil {
		return p, err
	}
	if !c.noStream && !c.view.JSON && !c.view.Final && !c.view.Code && term.Animated(c.Out) {
		p.source.Args = append(p.source.Args, "--stream")
	}
	if p.session, err = pipeline.Find("hmm-session", cli.Forward(c.sessionFlags)); err != nil && !c.turn.Once {
		return p, err
	}
	p.render, err = pipeline.Find("hmm-render", cli.Forward(c.renderFlags))
	return p, err
}

// ask runs one turn, and shows it on out. If command is a file, the renderer
// writes the answer's only piece of code there.
func (c *call) ask(ctx context.Context, prompt turn.Prompt, out, command *os.File) error {
	told := c.recallOutcome()
	if _, err := c.turn.Compose(prompt); err != nil {
		return err
	}
	p, err := c.findStages()
	if err != nil {
		return err
	}
	stages := []pipeline.Stage{p.source, p.render}
	if !c.turn.Once {
		thread, unlock, err := c.takeThread(ctx)
		if err != nil {
			return err
		}
		defer unlock()
		// The next call may start once the id is saved, while this one is still being read.
		p.session.Exited = unlock
		p.source.Args = append(p.source.Args, "--resume="+thread)
		stages = []pipeline.Stage{p.source, p.session, p.render}
	}

	text, textErr := feed(prompt.Text)
	attachment, attachmentErr := feed(prompt.Attachment)
	tether, theirs, err := pipeline.NewTether()
	if err := errors.Join(textErr, attachmentErr, err); err != nil {
		return err
	}
	source := &stages[0]
	source.Args = append(source.Args, "--prompt-fd=3", "--tether-fd=4")
	source.Files, source.Exited = []*os.File{text, theirs}, tether.Reap

	render := &stages[len(stages)-1]
	if c.turn.Ask {
		answers, answering, err := os.Pipe()
		if err != nil {
			return err
		}
		source.Args, source.Files = append(source.Args, "--answer-fd=5"), append(source.Files, answers)
		render.Args, render.Files = append(render.Args, "--answer-fd=3"), []*os.File{answering}
	}
	if command != nil {
		render.Args = append(render.Args, fmt.Sprint("--command-fd=", 3+len(render.Files)))
		render.Files = append(render.Files, command)
	}

	render.Killed = term.Remember(c.Err)
	if !term.IsTerminal(c.Err) {
		render.Killed = term.Remember(c.Out)
	}
	err = pipeline.Run(ctx, cli.Streams{In: attachment, Out: out, Err: c.Err}, stages...)
	if err == nil {
		told()
	}
	return err
}

// takeThread waits for this call's turn, and returns the thread to resume.
// State that cannot be used means a new thread; hmm-session gives the warning.
func (c *call) takeThread(ctx context.Context) (thread string, unlock func(), err error) {
	session, err := state.Open(c.key)
	if err != nil {
		return "", func() {}, nil
	}
	unlock, err = session.Lock(ctx, func() { c.say("waiting for another call in this thread; --once would not wait") })
	if err != nil {
		return "", nil, err
	}
	if c.fresh {
		_ = session.Reset()
	} else {
		thread, _ = session.Thread()
	}
	return thread, sync.OnceFunc(unlock), nil
}

// feed returns a pipe that holds text, which in argv anyone could read.
func feed(text string) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot connect the stages: %w", err)
	}
	go func() {
		_, _ = io.WriteString(w, text) // a source that does not read it says why
		_ = w.Close()
	}()
	return r, nil
}
