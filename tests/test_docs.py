import re
import tomllib
from pathlib import Path

from lakes import ingest

from flightlake.lake.dictionary import dictionary
from flightlake.profile import Profile
from flightlake.reference.aircraft import Figures, shipped_types
from flightlake.reference.catalogue import CATALOGUE
from flightlake.reference.envelope import LIMITS
from flightlake.reference.rule_tables import library_page
from flightlake.reference.tolerances import COMMERCIAL, VARIANT_STANDARDS
from flightlake.tasks.analysis.disturbances import CHECKS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_the_dictionary_and_the_catalogue_are_current():
    assert (ROOT / "docs/tables.md").read_text() == dictionary() + "\n"
    page = (ROOT / "docs/maneuvers.md").read_text()
    for name, maneuver in CATALOGUE.items():
        assert f"| `{name}` | {maneuver.definition} |" in page


def test_the_default_standards_and_limits_are_current():
    page = (ROOT / "docs/grading.md").read_text()
    for name in CATALOGUE:
        tolerances = ", ".join(f"{each.name} {each}" for each in Profile().standard(name))
        assert f"| `{name}` | {tolerances} |" in page
    for certificate, names in (("private", VARIANT_STANDARDS), ("commercial", COMMERCIAL)):
        for name in names:
            maneuver, variant = ("stall", name) if name not in CATALOGUE else (name, None)
            standard = Profile(certificate=certificate).standard(maneuver, variant)
            assert f"| `{name}` | {', '.join(f'{e.name} {e}' for e in standard)} |" in page
    for name, limit in LIMITS.items():
        shown = ["type" if each is None else each for each in (limit.trainer, limit.transport)]
        assert f"| `{name}` | {shown[0]} | {shown[1]} |" in page
    assert Profile(**tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.S)[1])).standards


def test_the_library_of_rules_is_current():
    assert (ROOT / "docs/rule-library.md").read_text() == library_page() + "\n"
    for example in re.findall(r"```toml\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.S):
        assert Profile(**tomllib.loads(example)).own_rules


def test_the_aircraft_types_and_their_figures_are_current():
    page = (ROOT / "docs/aircraft.md").read_text()
    for name, field in Figures.model_fields.items():
        assert f"| `{name}` | {field.description} |" in page
    assert [name for name in shipped_types() if f"`{name}`" not in page] == []
    assert Profile(**tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.S)[1])).types


def test_the_limits_of_abnormal_states_are_current():
    page = (ROOT / "docs/phases-and-states.md").read_text()
    for name, check in CHECKS.items():
        assert re.search(rf"`{check.kind}` . `{name}` .* {check.transport} . {check.other} ", page)


def test_every_link_leads_to_a_file():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([\w./-]+)", page.read_text())
    ]
    assert len(links) > 10
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    links = [
        (page.parent / file if file else page, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for file, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text())
    ]
    assert len(links) > 10
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_every_example_query_runs(tmp_path, monkeypatch):
    lake, text = ingest(tmp_path / "lake"), "".join(page.read_text() for page in PAGES)
    (tmp_path / "roster.csv").write_text(re.search(r"```csv\n(student,.*?)```", text, re.S)[1])
    monkeypatch.chdir(tmp_path)
    queries = re.findall(r'flightlake query "([^"]+)"', text) + re.findall(
        r"```sql\n(.*?)```", text, re.S
    )
    assert len(queries) >= 4
    assert all(len(lake.query(sql).columns) for sql in queries)
