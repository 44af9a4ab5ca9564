"""Markdown, JUnit XML and CSV."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.output import FORMATS, format_for, markdown, render
from tests.output.samples import leak, report, report_holding


def outside_fences(text):
    return re.sub(r"(?ms)^(`{3,})text\n.*?^ {0,3}\1`*$", "", text)


def rows(report, **dialect):
    return list(csv.reader(io.StringIO(render(report, "csv").removeprefix("\ufeff")), **dialect))


def outcomes(report):
    suite = ElementTree.fromstring(render(report, "junit")).find("testsuite")
    found = [(case.get("classname"), *(child.tag for child in case)) for case in suite]
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        assert int(suite.get(total)) == sum(tag in case[1:] for case in found)
    return found


def test_suffixes():
    assert [format_for(f"a.{suffix}") for suffix in ("md", "xml", "csv")] == ["markdown", "junit", "csv"]


@pytest.mark.parametrize("format", FORMATS)
def test_an_excerpt_is_shown(format):
    finding = leak()
    finding.locations[1].excerpt = "the blue heron"
    assert "the blue heron" in render(report(findings=[finding]), format)


@pytest.mark.parametrize("format", ["text", "html", "markdown", "junit", "csv"])
def test_what_a_baseline_lost_is_shown(format):
    fixed, unchecked = leak(), leak()
    fixed.locations[0].path, unchecked.locations[0].path = "mended.db", "unseen.db"
    compared = report(fixed=[fixed], unchecked=[unchecked])
    compared.run.baseline = "2027-01-01T00:00:00Z"
    assert re.search(r"(?s)mended\.db.*unseen\.db", render(compared, format))


def test_markdown_has_every_part():
    assert re.findall(r"(?m)^#+ (.*)", render(report(), "markdown")) == [
        "holdover: fail",
        "Critical: Content crossed between users (1)",
        "High: GitHub token (1)",
        "Gaps (1)",
        "To review (1)",
        "Waived (2)",
    ]


@given(st.text("`\n ~<b>[]()@#|") | st.sampled_from(["```", "````\n# x", "<img src=x>"]))
def test_scanned_text_stays_inside_fences(text):
    assert outside_fences(render(report_holding(text or "x"), "markdown")) == outside_fences(
        render(report_holding("plain"), "markdown")
    )


def test_markdown_stops_at_the_size_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_BYTES", 1500)
    text = render(report(findings=[leak()] * 50), "markdown")
    assert text.count("```") % 2 == 0
    assert text.endswith("The rest did not fit. The JSON and HTML reports have all.\n")


def test_junit_cases():
    assert outcomes(report()) == [
        ("holdover", "failure"),
        ("leak.cross-principal", "failure"),
        ("secret.github", "failure"),
        ("retention.residue", "skipped"),
        ("gap", "error"),
        ("waived", "skipped"),
        ("waived", "skipped"),
        ("retention.expired", "skipped"),
    ]


def test_junit_is_green_only_for_a_pass():
    assert outcomes(report(verdict="incomplete", findings=[], gaps=[]))[0] == ("holdover", "error")
    assert {case[1:] for case in outcomes(report(verdict="pass", findings=[]))} == {(), ("skipped",)}


@given(st.text(st.characters()) | st.just("]]></failure><x/>\ufffe[[ATTACHMENT|a]]"))
def test_scanned_text_adds_no_xml(text):
    assert outcomes(report_holding(text)) == outcomes(report_holding("plain"))
    assert "[[" not in render(report_holding(text), "junit")


def test_csv_rows():
    header, *lines = rows(report())
    found = [dict(zip(header, line, strict=True)) for line in lines]
    assert [(row["status"], row["rule"], row["fails"], row["path"], row["line"]) for row in found] == [
        ("open", "leak.cross-principal", "yes", "state/checkpoints.db", ""),
        ("open", "secret.github", "yes", "state/run.log", "12"),
        ("open", "retention.residue", "no", "state/checkpoints.db", ""),
        ("gap", "gap", "", "state/cut.jsonl", "7"),
        ("waived", "secret.github", "no", "state/old.log", ""),
        ("waived", "gap", "no", "state/vault.db", ""),
    ]
    assert found[0]["other_places"].startswith("source: state/checkpoints.db, session t-1 (alice")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1", "\r=1", 'a";=1;"', "a;=1", "a;", "＝1", 'a",=1']
)
def test_no_cell_is_a_formula(text, delimiter):
    table = rows(report_holding(text), delimiter=delimiter)
    assert len(table) == len(rows(report_holding("plain")))
    assert not [cell for row in table for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))]
