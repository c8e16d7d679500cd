from tests.support.layouts_page import PAGE, page


def test_the_layouts_page_says_what_is_declared():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: uv run python -m tests.support.layouts_page"
