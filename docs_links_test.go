package minisql_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode   = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksInDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	manual, _ := filepath.Glob("docs/*.md")
	checked := 0
	for _, page := range slices.Concat(pages, manual) {
		prose := inlineCode.ReplaceAllString(withoutFencedCode(t, page), "")
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			if !strings.Contains(link[1], "://") {
				checkLink(t, page, link[1])
				checked++
			}
		}
	}
	if checked == 0 {
		t.Fatal("no links")
	}
}

func checkLink(t *testing.T, page, link string) {
	path, anchor, hasAnchor := strings.Cut(link, "#")
	target := page
	if path != "" {
		target = filepath.Join(filepath.Dir(page), path)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s links to %s: %v", page, link, err)
	} else if hasAnchor && !slices.Contains(anchorsOf(t, target), anchor) {
		t.Errorf("%s links to %s, but there is no such heading", page, link)
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(withoutFencedCode(t, page), -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func withoutFencedCode(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}
