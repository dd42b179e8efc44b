import re
from pathlib import Path

from lakes import ingest

from flightlake.catalogue import CATALOGUE
from flightlake.lake.dictionary import dictionary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_the_dictionary_and_the_catalogue_are_current():
    assert (ROOT / "docs/tables.md").read_text() == dictionary() + "\n"
    page = (ROOT / "docs/maneuvers.md").read_text()
    for name, maneuver in CATALOGUE.items():
        assert f"| `{name}` | {maneuver.definition} |" in page


def test_every_link_leads_to_a_file():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([\w./-]+)", page.read_text())
    ]
    assert len(links) > 10
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_example_query_runs(tmp_path):
    lake, text = ingest(tmp_path), "".join(page.read_text() for page in PAGES)
    queries = re.findall(r'flightlake query "([^"]+)"', text) + re.findall(
        r"```sql\n(.*?)```", text, re.S
    )
    assert len(queries) >= 4
    assert all(len(lake.query(sql).columns) for sql in queries)
