//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const draftTexts = `$$(".drafts .text").map(e => e.textContent)`

func withDrafts(t *testing.T, texts ...string) *testbed.Bed {
	b := testbed.New(t)
	b.Config("[[server]]\nurl = \"embedded\"\nreview = true\n")
	for _, text := range texts {
		b.Post(b.Main("s1", "claude-opus-5-6"), text)
	}
	return b
}

func TestPageResolvesDraftsAndRetracts(t *testing.T) {
	t.Parallel()
	b := withDrafts(t, "elsewhere", "keep", "drop", "wait")
	served := testbed.StartServer(b)
	p := openTab(t, b, served.Link)
	p.await(`document.title`, "(4) byline")

	t.Log("a draft that slides under a resting pointer is not approved")
	x, y := p.middleOf(`[data-act=approve]`)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.Run("review", "discard", b.Log()[0].ID)
	p.await(draftTexts, "keep,drop,wait")
	p.do(chromedp.MouseClickXY(x, y))
	p.reads("#toast", "Nothing was done")
	p.await(`$("#question").open`, false)

	t.Log("the keyboard approves one, and lands on the next")
	p.do(chromedp.Focus(chromedp.CSS(`[data-act=approve]`)))
	p.press(kb.Enter)
	p.reads("#question[open]", "Publish this note?", "keep")
	p.press(kb.Enter)
	p.reads("#toast", "Approved", "“keep”")
	p.await(draftTexts+` + " " + `+focused, "drop,wait drop")

	p.click(".drafts .text")
	p.click(`#sheet [data-act=discard]`)
	p.confirm()
	// The sheet may show the outcome while the question still waits for its reply. Escape would then close only the question.
	p.reads("#toast", "Discarded")
	p.reads("#sheet", "discarded on the page")
	p.press(kb.Escape)

	t.Log("a note is retracted only after a confirmation")
	p.click(".day .is-published .text")
	p.click(`[data-act=retract]`)
	p.reads("#question[open]", "keep", "cannot recall")
	p.press(kb.Enter)
	p.await(`$("#question").open`, false)
	p.reads("#sheet .said", "keep")
	p.click(`[data-act=retract]`)
	p.confirm()
	p.reads("#toast", "Retracted.")
	p.reads("#sheet .said", "retracted")
	p.press(kb.Escape)

	t.Log("on a phone, a failure is told above the sheet")
	p.resize(phone)
	p.await(`$$(".drafts button").map(e => e.offsetHeight)`, "44,44")
	p.click(".drafts .text")
	p.click(`#sheet [data-act=approve]`)
	testbed.Check(served.Process.Kill())
	p.reads("#sheet .trouble", "is lost")
	p.confirm()
	p.middleOf("#question .problem")
	p.reads("#question .problem", "Not approved")

	var statuses []string
	for _, note := range b.Log() {
		statuses = append(statuses, note.Status)
	}
	if got := fmt.Sprint(statuses); got != "[discarded retracted discarded held]" {
		t.Errorf("the notes are %s", got)
	}
}

func TestPageLabelsEveryDraft(t *testing.T) {
	t.Parallel()
	texts := make([]string, 61)
	for i := range texts {
		texts[i] = fmt.Sprint("draft ", i)
	}
	b := withDrafts(t, texts...)
	p := openTab(t, b, testbed.StartServer(b).Link)
	p.await(`$$(".day .tag").filter(e => e.textContent === "held for review").length + document.title`, "61(61) byline")
	p.click(`[data-act=unfold]`)
	p.reads(".drafts", "draft 49", "Showing 50 of 61")
}
