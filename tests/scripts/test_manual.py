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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
