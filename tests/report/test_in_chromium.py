"""The pages as an instructor uses them. One module, so that Chromium starts once."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from browsers import chromium, cut_off, drag, opened, press, relabel, saved, serving
from lakes import backfill, ingest, run
from playwright.sync_api import expect

from flightlake import flows
from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.lake.label_matching import labels_in_lake
from flightlake.report.review import review_page
from flightlake.tasks.pages import flight_report
from flightlake.tasks.pages.candidates import Scope, gather_review

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def site(browser, school, tmp_path_factory):
    """A served copy of the lake, and one signed-in tab. Each test undoes its decisions."""
    copy = shutil.copytree(school.path, tmp_path_factory.mktemp("served") / "lake")
    with serving(copy) as url, opened(browser, url) as page:

        def visit(path, width=1440):
            page.evaluate("globalThis.redraw = () => {}")  # The last page is done with.
            page.set_viewport_size({"width": width, "height": 1400})
            page.goto(urljoin(url, path))
            return page

        yield SimpleNamespace(visit=visit, lake=Lake(copy))


@pytest.fixture
def written(tmp_path):
    def address(html, name="page.html"):
        (tmp_path / name).write_text(html, "utf-8")
        return (tmp_path / name).as_uri()

    return address


def shown_range(page):
    return page.evaluate("timeline.layout.xaxis.range")


def decide(page, button):
    """Press a button that stores a decision, and wait for the page to be read again."""
    with page.expect_event("load"):
        button.click()


def type_quickly(page, keys):
    """Faster than the plots can be drawn, which also saves the test their time."""
    script = """(keys) => keys.forEach((key) =>
        document.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey: key === "P" })))"""
    page.evaluate(script, keys.split())


def outcomes(page):
    page.evaluate("actions")
    return page.locator("#queue .badge").all_text_contents()


def saved_rows(page, file):
    return list(csv.DictReader(saved(page, file).read_text("utf-8").splitlines()))


def test_an_offline_debrief_on_screen_and_on_paper(browser, school, written):
    flight_id = school.ids["sortie"]
    rows = school.lake.query(f"from maneuvers where flight_id = '{flight_id}' order by start_s")
    turn, own = (list(rows.maneuver).index(name) for name in ("steep_turn", school.hostile))
    html = flight_report(flight_id, school.path)
    assert "SDNN" not in html and str(school.path.parent) not in html
    with opened(browser, written(html), before="") as page:
        whole, listed = shown_range(page), page.locator("#maneuvers tr")
        listed.nth(turn).click()
        row, (start_s, end_s) = rows.iloc[turn], shown_range(page)
        assert start_s < row.start_s < row.end_s < end_s < start_s + 2 * (row.end_s - row.start_s)
        assert page.evaluate("track.data[0].type") == "scatter3d"
        # The profile allows 1 ft, in place of the default.
        measure = page.locator(".maneuver:visible tr", has_text="Altitude deviation").inner_text()
        assert " ".join(measure.split()[2:]) == f"missed {row.altitude_deviation_ft:.0f} ft ±1 ft"
        assert listed.nth(turn).inner_text().startswith(f"{row.utc_time:%H:%M:%S}")
        ticks = page.evaluate("[timeline.layout.xaxis.tickvals, timeline.layout.xaxis.ticktext]")
        assert len(ticks[0]) > 2
        for time_s, text in zip(*ticks, strict=True):
            instant = row.utc_time.timestamp() + time_s - row.start_s
            hours, minutes, seconds = map(int, text.split(":"))
            assert 3600 * hours + 60 * minutes + seconds == pytest.approx(instant % 86400, abs=0.01)

        listed.nth(own).click()
        as_words = school.hostile.replace("_", " ")
        assert page.locator("h1").inner_text() == school.hostile_file
        assert page.locator(".maneuver:visible h3").text_content().startswith(as_words)
        assert as_words in page.locator("#timeline .bartext").all_text_contents()
        assert school.hostile in page.locator("header").inner_text()

        page.evaluate("""addEventListener("beforeprint", () => window.printed = {
            range: [...timeline.layout.xaxis.range],
            right: Math.max(...all(".main-svg").map((svg) => svg.getBoundingClientRect().right))
                - document.body.getBoundingClientRect().left,
            track: track.querySelectorAll(".scatterlayer .js-line").length,
            gap: byId("events").getBoundingClientRect().top
                - track.querySelector(".main-svg").getBoundingClientRect().bottom,
        })""")
        page.pdf(prefer_css_page_size=True)
        printed = page.evaluate("printed")
        assert printed["range"] == whole and printed["right"] < 190 / 25.4 * 96
        assert printed["track"] > 0 and printed["gap"] > 0
        assert shown_range(page) != whole


def test_offline_review_saves_only_what_was_decided(browser, school, written, tmp_path):
    flight_id, formula = school.ids["sortie"], '=hyperlink("x"),<i>'
    review = gather_review(school.lake, Scope(None, [flight_id], 50, 0))
    first = review.candidates[0]
    many = [replace(first, proposed=first.proposed.shifted(n / 10)) for n in range(1, 23)]
    candidates = [*review.candidates[1:4], first, *many]

    def page_of(some, name):
        return written(review_page(replace(review, candidates=some)).html(), name)

    with opened(browser, page_of(candidates, "today.html")) as page:
        assert school.hostile_file in page.locator("#about").inner_text()
        type_quickly(page, "c c c c ArrowUp ArrowUp ArrowUp x")
        page.click("#forget")  # Playwright cancels the dialog, so everything can still be undone.
        type_quickly(page, "u")
        assert outcomes(page)[:5] == [*["confirmed"] * 4, ""]
        type_quickly(page, "u u u u")
        assert set(outcomes(page)) == {""}

        drag(page, "#signals", 150, 300, -25)  # Along the time axis.
        assert page.locator("#dragged").inner_text() == ""
        drag(page, "#signals", 150, 300, 200)
        assert "Confirm keeps" in page.locator("#dragged").inner_text()
        page.dblclick("[data-key=x]")
        press(page, "ArrowUp w")
        assert outcomes(page)[:2] == ["rejected", ""]
        assert "rejected" in page.locator("#problem").inner_text()

        press(page, "ArrowDown")
        for name, why in (("imelmann", "very like"), ("Level", "a phase"), (" ", "Type a name")):
            relabel(page, name)
            assert why in page.locator("#problem").inner_text()
            press(page, "Escape")
        page.click("[data-key=r]")
        page.keyboard.type(formula)
        page.click("[data-key=c]")
        type_quickly(page, "w w P o ArrowDown" + " c" * 22)
        assert outcomes(page) == ["rejected", "relabelled", "trimmed", *["confirmed"] * 22, ""]

        tomorrow = page.context.new_page()
        tomorrow.goto(page_of(candidates[-11:], "tomorrow.html"))
        assert "15 from other pages" in tomorrow.locator("#progress").inner_text()
        assert len(saved_rows(tomorrow, tmp_path / "reviewed.csv")) == 25
        press(tomorrow, "c")
        expect(page.locator("#progress")).to_have_text("26 of 26 decided")
        rows = saved_rows(page, tmp_path / "reviewed.csv")

    assert len(rows) == 26 and f"'{formula}" in [each["label"] for each in rows]
    labels = labels_in_lake(tmp_path / "reviewed.csv", "maneuvers", school.lake)[flight_id]
    rejected, renamed, trimmed = (each.proposed for each in candidates[:3])
    for expected in (
        replace(rejected, label="other"),
        replace(renamed, label=formula),
        Label(trimmed.start_s + 2, trimmed.end_s + 4, trimmed.label),
    ):
        spans = [each.span for each in labels if each.label == expected.label]
        assert pytest.approx(expected.span, abs=0.011) in spans


def test_a_false_alert_is_dismissed_and_restored(site, school):
    def alerts():
        sql = "select count(*) from events where alert and flight_id = ?"
        return site.lake.tuples(sql, [school.ids["steep"]])[0][0]

    page, before = site.visit("/alerts?event=bank&fleet=club"), alerts()
    card = page.locator(".occurrence")
    assert "70" in card.inner_text() and "Limit 60°" in card.locator(".plot").text_content()
    card.locator("[name=note]").fill(school.hostile)
    decide(page, card.get_by_text("Dismiss"))
    assert alerts() == 0 < before and card.count() == 0

    site.visit("/alerts?dismissed=True")
    assert card.locator("q").inner_text() == school.hostile
    decide(page, card.get_by_text("Restore"))
    assert alerts() == before


def test_a_missed_maneuver_is_marked_on_a_flight_with_no_alert(site, school):
    flight_id, sql = school.ids["calm"], "from maneuvers where maneuver = 'clearing_turn'"
    page = site.visit("/flights")
    assert page.locator("#flights tr").count() == len(site.lake.query("from flights"))
    page.fill("[name=first]", "2024-03-01")
    page.fill("[name=last]", "2024-03-31")
    page.select_option("[name=aircraft]", "N1")
    decide(page, page.get_by_role("button", name="Show"))
    assert page.locator("#flights .badge.alert").count() == 0
    decide(page, page.locator("#flights a"))

    drag(page, "#timeline", 370, 420, 200)
    dragged = shown_range(page)
    page.fill("#stretch [name=name]", "imelmann")
    page.get_by_text("Add maneuver").click()
    expect(page.locator("#message")).to_contain_text("immelmann")
    page.fill("#stretch [name=name]", "Clearing turn")
    decide(page, page.get_by_text("Add maneuver"))
    (row,) = site.lake.records(sql)
    assert (row["flight_id"], row["start_s"]) == (flight_id, pytest.approx(dragged[0], abs=0.1))
    assert "Added clearing turn" in page.locator("#decisions").inner_text()
    decide(page, page.locator("#undo-last"))
    assert site.lake.records(sql) == []

    page.click("#whole")
    drag(page, "#timeline", 560, 670, 200)  # The circuit's turn, which one other flight shares.
    decide(page, page.get_by_role("button", name="Find similar"))
    assert "steep.csv" in page.locator("#matches tr").first.inner_text()


def test_served_review_decides_in_the_lake(site):
    def maneuvers():
        return site.lake.tuples("select maneuver, start_s, end_s from maneuvers order by all")

    page, before = site.visit("/review"), maneuvers()
    type_quickly(page, "x w w c")
    assert outcomes(page)[:3] == ["rejected", "trimmed", ""]
    rejected, trimmed = (page.evaluate(f"candidates[{n}].proposed") for n in (0, 1))
    gone, (new,) = set(before) - set(maneuvers()), set(maneuvers()) - set(before)
    assert {name for name, *_ in gone} == {rejected["label"], trimmed["label"]}
    assert new[1] == pytest.approx(trimmed["start_s"] + 2)
    type_quickly(page, "u u u")
    assert set(outcomes(page)) == {""} and maneuvers() == before


def test_a_real_lessons_corrections_hold_under_every_model(browser, recordings, tmp_path):
    """They are made in two tabs, while a run adds other flights to the same lake."""
    lake = ingest(tmp_path / "lake", recordings / "garmin/g1000-c172-airwork.csv")
    ((flight_id,),) = lake.tuples("select flight_id from flights")

    def standing(columns="start_s, end_s, maneuver"):
        return lake.tuples(f"select {columns} from maneuvers where flight_id = ?", [flight_id])

    *wrong, misnamed = lake.tuples(
        "select start_s, end_s, maneuver from maneuvers order by confidence, start_s limit 5"
    )
    expected = {*standing(), (*misnamed[:2], "spin")} - {*wrong, misnamed}
    others = sorted(recordings.glob("garmin/g1000-sr22-[cm]*.csv"))
    with serving(lake.path) as url, opened(browser, url) as first, ThreadPoolExecutor() as pool:
        second = first.context.new_page()
        for tab in (first, second):
            tab.goto(urljoin(url, "/review"))
        running = pool.submit(ingest, lake.path, *others)
        type_quickly(first, "x x x x")
        type_quickly(second, "ArrowDown " * 4)
        relabel(second, "spin")
        assert outcomes(first)[:4] == ["rejected"] * 4 and outcomes(second)[4] == "relabelled"
        assert len(running.result().tuples("from flights")) == 3
    assert set(standing()) == expected

    ((shipped,),) = set(standing("model_version"))
    (trained,) = flows.train("maneuvers", lake=lake.path, workers=0)
    steps = {("use", trained.version): trained.version, ("rollback", "maneuvers"): shipped}
    for arguments, version in steps.items():
        assert run("models", *arguments, "--lake", lake.path).returncode == 0
        backfill(lake=lake.path)
        assert set(standing("model_version")) == {(version,)} and set(standing()) == expected


def test_an_unstable_approach_and_a_go_around_are_marked(site, school):
    for flight, event, card in (
        ("rushed", "Unstable approach", "unstable: fast"),
        ("baulked", "Go-around", "Lowest height"),
    ):
        page = site.visit(f"/flights/{school.ids[flight]}")
        page.locator("#events td", has_text=event).first.click()
        for plot in ("#timeline", "#track"):
            caption = page.locator(f"{plot} .annotation", has_text=event).text_content()
            assert "KGFK runway 35L" in caption and "ft up" in caption
        assert card in page.locator(".approach").inner_text()
        assert "Cylinder head temperature" in page.locator("#engines").text_content()


def test_a_debrief_under_a_superseded_id_with_its_forecasts(site, school):
    (old_id,) = school.lake.query("from duplicates").flight_id
    flight_id = school.ids["steep"]
    sql = f"from forecasts where flight_id = '{flight_id}' and horizon_s = 10 and time_s = 200"
    made, page = school.lake.query(sql).iloc[0], site.visit(f"/flights/{old_id}")
    header = page.locator("header").inner_text()
    assert old_id in header and flight_id in header and "superseded" in header
    assert "70° of bank" in page.locator("#events").inner_text()
    page.select_option("#horizon", "10")
    lines = page.evaluate("timeline.data.slice(-2).map((line) => line.y[line.x.indexOf(210)])")
    assert lines == pytest.approx([made.actual, made.predicted], abs=0.006)
    page.click("#next-alert")
    start_s, end_s = shown_range(page)
    assert 220 < start_s < 305 < end_s < 360


def test_a_time_axis_has_no_ticks_before_the_recording(site, school):
    page = site.visit(f"/flights/{school.ids['bare']}")
    ticks = page.evaluate("timeAxis([-25, 35], null, 600).ticktext")
    assert ticks == ["0:00:00", "0:00:10", "0:00:20", "0:00:30"]


def test_the_fleets_charts(site, school):
    page = site.visit("/report")
    assert page.evaluate("periods") == [*(f"2024-0{n}" for n in range(1, 6)), "undated"]
    drawn = page.evaluate("hours.data.flatMap((bars) => bars.y).reduce((a, b) => a + b)")
    assert drawn == pytest.approx(school.lake.query("from flights").airborne_s.sum() / 3600)
    assert school.hostile in page.locator("#hours .legendtext").all_text_contents()
    assert school.hostile_file in page.locator("#rejected").inner_text()
    priority = page.locator("#priority").inner_text()
    assert "steep.csv" in priority and "calm.csv" not in priority
    page.click("[data-event=bank]")
    rate = dict(zip(*page.evaluate("[rate.data[0].x, rate.data[0].y]"), strict=True))
    assert rate["2024-01"] > 0 == rate["2024-03"] and "2024-02" not in rate


@pytest.mark.parametrize(
    "path",
    ["alerts", "flights", "flights/{sortie}", "trends", "report?month=2024-05", "review", "runs"],
)
def test_nothing_is_cut_off_on_a_small_screen(site, school, path):
    page = site.visit("/" + path.format(**school.ids), 1024)
    for width in (1024, 768, 390):
        page.set_viewport_size({"width": width, "height": 1400})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert cut_off(page) == [], width
    assert page.locator("img").count() == 0 and str(school.path.parent) not in page.content()
