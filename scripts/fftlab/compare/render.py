"""A comparison as text for a terminal, Markdown, JSON and JUnit XML."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fftlab.compare.comparison import Comparison
from fftlab.compare.noise import MAX_RUNS_ADVISED
from fftlab.files import write_text
from fftlab.text import aligned, duration, printable

MAX_LISTED = {"improved": 10, "new": 10, "skipped": 0, "unchanged": 0}
MAX_LISTED_OTHERWISE = 50

_MAX_LINE = 500
# A command that is cut short would do something else.
_MAX_ITEM = 40_000
_COLUMNS = ["verdict", "change", "base", "new", "case", "note"]
_JUNIT_ELEMENTS = {"regressed": "failure", "failed": "error", "missing": "error"} | dict.fromkeys(
    ["inconclusive", "skipped"], "skipped"
)

Case = dict[Any, Any]


def as_text(comparison: Comparison) -> str:
    rows, unlisted = _listed(comparison)
    lines = [printable(comparison.title, _MAX_LINE), comparison.summary]
    if rows:
        lines += ["", *aligned([_COLUMNS, *rows]), *unlisted]
    for heading, items in _sections(comparison):
        lines += ["", f"{heading}:", *(f"  {item}" for item in items)]
    return "\n".join(lines) + "\n"


def as_markdown(comparison: Comparison) -> str:
    rows, unlisted = _listed(comparison)
    lines = [f"## {comparison.summary}", "", _code(printable(comparison.title, _MAX_LINE))]
    if rows:
        cells = [[*row[:4], *(_code(text).replace("|", r"\|") for text in row[4:])] for row in rows]
        lines += ["", *(f"| {' | '.join(row)} |" for row in [_COLUMNS, ["---"] * len(_COLUMNS), *cells])]
        lines += [line for text in unlisted for line in ("", text)]
    for heading, items in _sections(comparison):
        lines += ["", f"### {heading}", "", *(f"- {_code(item)}" for item in items)]
    return "\n".join(lines) + "\n"


def error_as_markdown(error: Exception) -> str:
    return f"## NOT JUDGED\n\n{_code(printable(error, _MAX_LINE))}\n"


def as_json(comparison: Comparison) -> str:
    heading = {
        "title": comparison.title,
        "status": comparison.status,
        "threshold": comparison.gate.threshold,
        "plan_threshold": comparison.gate.plan_threshold,
        "what_else_changed": comparison.changes,
        "warnings": comparison.warnings,
        "notes": comparison.notes,
        "advice": comparison.advice,
    }
    # A case to a line, for grep.
    cases = ",\n".join(json.dumps(case) for case in _cases(comparison))
    return json.dumps(heading, indent=1).removesuffix("\n}") + f',\n "cases": [\n{cases}\n]}}\n'


def as_junit(comparisons: list[Comparison], errors: Sequence[Exception] = ()) -> str:
    root = ElementTree.Element("testsuites")
    for comparison in comparisons:
        title = printable(comparison.title, _MAX_LINE)
        suite = ElementTree.SubElement(root, "testsuite", name=title, tests=str(len(comparison.cases)))
        for case in _cases(comparison):
            verdict, change, base, new, name, note = _cells(case)
            test = ElementTree.SubElement(suite, "testcase", classname=f"fftlab.{case['metric']}", name=name)
            if verdict in _JUNIT_ELEMENTS:
                details = [verdict, change and f"{change} ({base} -> {new})", note]
                _add_outcome(test, _JUNIT_ELEMENTS[verdict], "; ".join(filter(None, details)))
        for attribute, element in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(attribute, str(len(suite.findall(f"testcase/{element}"))))
        sections = (f"{heading}: {item}" for heading, items in _sections(comparison) for item in items)
        ElementTree.SubElement(suite, "system-out").text = "\n".join(sections)
    for error in errors:
        suite = ElementTree.SubElement(root, "testsuite", name="not judged", tests="1", errors="1")
        test = ElementTree.SubElement(suite, "testcase", classname="fftlab", name="not judged")
        _add_outcome(test, "error", printable(error, _MAX_ITEM))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False) + "\n"


def write_verdict_files(comparison: Comparison, folder: Path) -> None:
    write_text(folder / "verdict.json", as_json(comparison))
    write_text(folder / "verdict.md", as_markdown(comparison))
    write_text(folder / "verdict.xml", as_junit([comparison]))


def _add_outcome(test: ElementTree.Element, tag: str, message: str) -> None:
    """Jenkins shows the attribute, and GitLab the text."""
    ElementTree.SubElement(test, tag, message=message).text = message


def _cases(comparison: Comparison) -> list[Case]:
    keys = ["name", "metric", "verdict", "ratio", "base", "new", "base_runs", "new_runs", "runs_needed", "reason"]

    def plain(key: str, value: object) -> object:
        if not isinstance(value, float):
            return value
        return None if not math.isfinite(value) else int(value) if "runs" in key else value

    return [{key: plain(key, case[key]) for key in keys} for case in comparison.cases.to_dict("records")]


def _cells(case: Case) -> list[str]:
    note = case["reason"]
    if needed := case["runs_needed"]:
        note = f"needs {needed if needed <= MAX_RUNS_ADVISED else f'over {MAX_RUNS_ADVISED}'} runs a side"
    return [
        case["verdict"],
        "" if case["ratio"] is None else f"{case['ratio'] - 1:+.1%}",
        *("" if case[side] is None else duration(case[side]) for side in ("base", "new")),
        printable(case["name"], _MAX_LINE) + (" (plan time)" if case["metric"] == "plan" else ""),
        printable(note, _MAX_LINE),
    ]


def _listed(comparison: Comparison) -> tuple[list[list[str]], list[str]]:
    """The worst cases of each verdict, and a line for each verdict that has more."""
    cases = _cases(comparison)
    rows: list[list[str]] = []
    unlisted = []
    for verdict in comparison.cases["verdict"].unique():
        group = [case for case in cases if case["verdict"] == verdict]
        limit = MAX_LISTED.get(verdict, MAX_LISTED_OTHERWISE)
        rows += map(_cells, group[:limit])
        if 0 < limit < len(group):
            unlisted.append(f"and {len(group) - limit:,} more {verdict}; the JSON lists every case")
    return rows, unlisted


def _sections(comparison: Comparison) -> list[tuple[str, list[str]]]:
    changes = comparison.changes or (["nothing that the files record"] if comparison.cases["ratio"].any() else [])
    sections = {"What else changed": changes, "Warnings": comparison.warnings, "Notes": comparison.notes}
    sections["What to do"] = comparison.advice
    return [(heading, [printable(item, _MAX_ITEM) for item in items]) for heading, items in sections.items() if items]


def _code(text: str) -> str:
    """Only in a code span do links, HTML and @mentions all stay text."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if text.strip() else ""
