import pytest
from browsers import opened
from lakes import ingest

from flightlake.tasks.pages import fleet_report, review
from flightlake.tasks.pages.fleet import gather_fleet


def test_a_rate_counts_quiet_flights_and_leaves_out_unchecked_ones(school):
    hours = school.lake.query("from flights").set_index("flight_id").airborne_s / 3600
    rates = {each["event"]: each for each in gather_fleet(school.lake, "club").rates}
    # One of the club's three flights with a bank angle passed the limit; the fourth has none.
    watched = hours[[school.ids[name] for name in ("steep", "calm", "shallow")]].sum()
    assert (rates["bank"]["events"], rates["bank"]["flights"]) == (1, 3)
    assert rates["bank"]["per_hour"] == pytest.approx(1 / watched)
    assert (rates["overspeed"]["per_hour"], rates["overspeed"]["flights"]) == (0, 4)
    # One sample a second cannot show an impact.
    assert "hard_landing" not in rates


def test_intended_exceedances_stay_out_of_the_rate(school):
    (bank,) = (each for each in gather_fleet(school.lake, None).rates if each["event"] == "bank")
    alerts = school.lake.query("from events where event = 'bank'").alert
    assert (bank["events"], bank["intended"]) == (alerts.sum(), (~alerts).sum())
    assert bank["intended"] > 0


def test_the_fleets_page(browser, school, tmp_path):
    (tmp_path / "page.html").write_text(fleet_report(school.path), "utf-8")
    with opened(browser, tmp_path / "page.html") as page:
        months = page.locator("#hours .xtick").all_text_contents()
        assert months == [*(f"2024-0{n}" for n in range(1, 6)), "undated"]
        drawn = page.evaluate("hours.data.flatMap((bars) => bars.y).reduce((a, b) => a + b)")
        assert drawn == pytest.approx(school.lake.query("from flights").airborne_s.sum() / 3600)
        assert school.hostile in page.locator("#hours .legendtext").all_text_contents()
        assert school.hostile_file in page.locator("#rejected").inner_text()
        pressing = page.locator("#pressing").inner_text()
        assert school.ids["steep"] in pressing and school.ids["calm"] not in pressing

        page.select_option("#maneuver", "steep_turn")
        assert page.evaluate("grades.data.slice(0, 3).map((bars) => bars.y)") == [[], [1], []]
        page.click("[data-event=bank]")
        rate = dict(zip(*page.evaluate("[rate.data[0].x, rate.data[0].y]"), strict=True))
        assert rate["2024-01"] > 0 == rate["2024-03"] and "2024-02" not in rate


def test_an_empty_lake(tmp_path):
    ingest(tmp_path)
    assert "holds no flight yet" in fleet_report(tmp_path)
    assert "Nothing to review" in review(tmp_path)


def test_an_alert_that_is_in_no_rate_is_still_shown(recordings, tmp_path):
    lake = ingest(tmp_path, recordings / "garmin/g1000-c172-circuits.csv")
    assert gather_fleet(lake, None).unrated == [{"event": "hard_landing", "events": 1}]
    assert "hard landing (1)" in fleet_report(tmp_path)
