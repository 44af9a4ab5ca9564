import base64
import hashlib
import re
from html.parser import HTMLParser

from holdover.output import render
from holdover.output.flow_picture import Arrow, lay_out
from tests.output.samples import leak, report, report_holding


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(render(report, "html"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_scanned_text_adds_no_markup():
    markup = "\"'></title></svg><script>x</script><img src=x>{{ 7 * 7 }}&lt;"
    page = Page(report_holding(markup))
    assert page.tags == Page(report_holding("plain")).tags
    assert markup in page.text


def test_only_its_own_style_and_script_may_run():
    html, page = render(report(), "html"), Page(report())
    policy = next(attributes["content"] for _, attributes in page.tags if "http-equiv" in attributes)
    assert policy.startswith("default-src 'none';")
    for tag in ("style", "script"):
        (content,) = re.findall(f"<{tag}>(.*?)</{tag}>", html, re.DOTALL)
        assert f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}';" in policy
    for _, attributes in page.tags:
        assert not attributes.keys() & {"src", "style"}
        assert attributes.get("href", "#").startswith("#")


def test_every_part_of_the_report_is_shown():
    text = Page(report()).text
    for words in ("2 findings to fix", "session t-3 (bob)", "Run VACUUM.", "cut short", "a test key", "no attribution"):
        assert words in text


def test_a_control_that_was_not_evaluated_does_not_look_passed():
    badges = re.findall(r'class="badge (\w+)">([^<]*)', render(report(), "html"))
    assert badges == [
        ("fail", "fail"),
        ("pass", "pass"),
        ("limited", "pass, with limits"),
        ("not_evaluated", "not evaluated"),
    ]


def test_an_empty_report_says_so():
    page = Page(report(verdict="incomplete", findings=[], gaps=[], stores=[], sessions=[], waived=[], controls=[]))
    assert "Nothing was found to read" in page.text


def test_long_lists_hold_every_row_and_show_one_page():
    page = Page(report(findings=[leak(sink=f"s{n}") for n in range(60)]))
    rows = [attributes for _, attributes in page.tags if attributes.get("class") == "finding"]
    assert ["data-off" in row for row in rows] == [False] * 25 + [True] * 35
    assert "The findings list 50 more." in page.text


def test_the_picture_has_one_arrow_for_each_pair():
    picture = lay_out([leak("a", "x"), leak("b", "y"), leak("a", "z"), leak("a", "x")])
    assert [box.session for box in picture.sinks] == ["x", "z", "y"]
    assert picture.arrows == [Arrow(0, 0, "critical", 2), Arrow(0, 1, "critical", 1), Arrow(1, 2, "critical", 1)]
