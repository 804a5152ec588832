import re
import subprocess
import sys

import pytest
from scratch_checkout import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_tables_are_those_of_the_stored_results():
    printed = subprocess.run([sys.executable, ROOT / "tools/tabulate.py"], capture_output=True, text=True, check=True)
    tables = printed.stdout.strip().split("\n\n")
    pages = (ROOT / "docs/performance.md").read_text() + (ROOT / "docs/workloads.md").read_text()
    assert tables[0] in (ROOT / "README.md").read_text()
    for table in tables:
        assert table in pages


def row_of_the_performance_page(title):
    row = re.search(rf"^\| {title} \|(.*)\|$", (ROOT / "docs/performance.md").read_text(), re.MULTILINE)[1]
    return [float(number) for number in re.findall(r"\d[\d.e-]*", row)]


def test_the_readme_repeats_the_figures_of_fused_work():
    readme = (ROOT / "README.md").read_text()
    gain, *_ = row_of_the_performance_page("Forward")
    _, pytorch, _, _, _, fused, *_ = row_of_the_performance_page("`envelope`")
    assert f"**{gain:.1f} times as fast** as in plain PyTorch" in readme
    assert f"takes {fused:,.0f} us, where PyTorch takes {pytorch:,.0f} us" in readme


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
