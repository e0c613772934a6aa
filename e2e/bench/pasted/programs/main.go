// Converts Markdown with yuin/goldmark, and fails at a later read or write each time.
package main

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var source = []byte("# Title\n\n> a *quote*\n\n- one\n- two [link](/a)\n\n```go\ncode\n```\n\n| a |\n|---|\n| b |\n\n---\n\n    indented\n\n<div>\nx\n</div>\n")
var calls, stop int

func step() {
	if calls++; calls == stop {
		panic("stopped")
	}
}

type reader struct{ text.Reader }

func (r reader) PeekLine() ([]byte, text.Segment) { step(); return r.Reader.PeekLine() }

type writer struct{ *bufio.Writer }

func (w writer) WriteString(s string) (int, error) { step(); return len(s), nil }

func run(at int) int {
	calls, stop = 0, at
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Printf("panic: %v\n\n%s====\n", cause, debug.Stack())
		}
	}()
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	tree := markdown.Parser().Parse(reader{text.NewReader(source)})
	markdown.Renderer().Render(writer{bufio.NewWriter(io.Discard)}, source, tree)
	return calls
}

func main() {
	total := run(-1)
	for n := 1; n <= 40; n++ {
		run(n * total / 41)
	}
}
