from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tasks.runtime.markdown import literal

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|&~#!-+=.:; \na1", "amp", "http://x.example", "1. "]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_any_text_is_shown_as_it_is_in_a_paragraph_and_in_a_cell(text):
    for page in (literal(text), f"| {literal(text)} |\n| --- |"):
        [inline] = [token for token in PARSER.parse(page) if token.type == "inline"]
        assert [(part.type, part.content) for part in inline.children] == [
            ("text", " ".join(text.split()))
        ]


def test_names_stay_readable_and_addresses_are_not_linked():
    assert literal("acme/my_lib-2.0 (high, 53%)") == "acme/my_lib-2.0 (high, 53%)"
    assert literal("https://www.example.org") == r"https\://www\.example.org"
