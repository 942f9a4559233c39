"""Every example in the README and the manual works, and every link leads somewhere."""

import pytest

from support.manual import broken_links, follow_page
from support.program import ROOT

PAGES = [*ROOT.glob("README.md"), *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


@each_page
def test_examples_work(path, tmp_path):
    follow_page(path.name, path.read_text(encoding="utf-8"), tmp_path)


@each_page
def test_links_lead_somewhere(path):
    assert list(broken_links(path)) == []


def test_a_true_page_passes(tmp_path):
    page = """
```text file=a/note.txt
one
two
three
```
```console
$ cat \\
    a/note.txt
o...
...
three
$ sleep 300 &
$ echo "to
err" >&2; false  # exit 1
to
err
```
```python
lines = open("a/note.txt").readlines()
```
```python
open("count", "w").write(str(len(lines)))
```
```jsonc
"a": "//", // a comment
"b": [1, 2,],
```
"""
    follow_page("page", page, tmp_path)
    assert (tmp_path / "work" / "count").read_text() == "3"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("console", "$ echo one\ntwo"),
        ("console", "$ echo one"),
        ("console", "$ false"),
        ("console", "$ true  # exit 2"),
        ("python", "1 / 0"),
        ("sql", "select 1"),
        ("jsonc", '{"a" 1}'),
    ],
)
def test_a_false_example_fails_with_its_line(tmp_path, language, text):
    with pytest.raises(AssertionError, match=r"^page:2: "):
        follow_page("page", f"Text.\n```{language}\n{text}\n```\n", tmp_path)


def test_a_page_that_needs_an_absent_extra_is_skipped(tmp_path):
    with pytest.raises(pytest.skip.Exception, match="dot: command not found"):
        follow_page("page", "```console\n$ PATH=/nowhere; dot -V\n```\n", tmp_path)


def test_broken_links_are_found(tmp_path):
    (tmp_path / "b.md").write_text("# The `map` command\n")
    links = "[1](b.md#the-map-command) [2](b.md#other) [3](c.md) [4](https://example.org/)"
    (tmp_path / "a.md").write_text(links)
    assert list(broken_links(tmp_path / "a.md")) == ["b.md#other", "c.md"]
