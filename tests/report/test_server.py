import re
import signal
import subprocess
from urllib.parse import urljoin

import httpx
import pytest
from browsers import data_of, serving
from lakes import COMMAND, ingest
from lxml import html


@pytest.fixture(scope="module")
def client(school):
    with serving(school.path) as url, httpx.Client(trust_env=False, timeout=60) as signed_in:
        signed_in.base_url = urljoin(url, "/")
        assert "token" not in signed_in.get(url).headers["location"]
        yield signed_in


def test_only_the_token_from_its_own_pages_is_answered(client):
    own, undo = str(client.base_url).rstrip("/"), {"action": "undo"}
    for path in ("/runs", "/plotly.js", "/runs?token=wrong", "/runs?token=é"):
        assert httpx.get(own + path, trust_env=False).status_code == 401
    assert client.get("/runs").status_code == 200
    assert client.get("/runs", headers={"Host": "other.test"}).status_code == 403
    assert client.post("/decisions", json=undo, headers={"Origin": own}).status_code == 200
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert client.post("/decisions", json=undo, headers=headers).status_code == 403
    assert client.get("/docs").status_code == 404


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/flights/f' or '1", "has no flight"),
        ("/flights?first=May", "valid date"),
        ("/flights?first=2024-05-02&last=2024-05-01", "after it ends"),
        ("/trends?by=path", "should be"),
        ("/report?month=2024-13", "not a month"),
    ],
)
def test_a_wrong_address_is_told_so(client, path, message):
    answer = client.get(path)
    assert answer.status_code == 400 and message in answer.text


def test_flights_are_found_by_each_filter(client, school):
    def found(**filters):
        ids = re.findall(r'href="/flights/(\w+)"', client.get("/flights", params=filters).text)
        return {name for name, key in school.ids.items() if key in ids}

    assert found(first="", aircraft="") == set(school.ids)
    assert found(aircraft=school.hostile.upper()) == {"sortie"}
    assert found(airport="kgfk") == {"rushed", "baulked"}
    assert found(pilot="Ada") == {"calm", "rushed"}
    assert found(text="ada CALM") == found(first="2024-02-01", last="2024-03-31") == {"calm"}
    assert found(text="%") == set()


def test_a_page_past_the_last_alert_shows_the_last_page(client):
    """Dismissing the only alert on the last page reloads that address."""
    first, beyond = (client.get(f"/alerts?event=bank&fleet=club&page={n}").text for n in (1, 2))
    assert "1 open" in beyond and "1 to 1 of 1" in beyond
    assert data_of(beyond) == data_of(first)


def test_a_filter_that_matches_nothing_stays_selected(client, school):
    """Otherwise an empty list would seem to say that no alert of any kind is open."""
    page = html.fromstring(client.get("/alerts", params={"event": school.hostile}).text)
    assert "0 open" in page.text_content()
    assert page.forms[0].fields["event"] == school.hostile and not page.xpath("//img")


def test_a_trend_by_runway(client, school):
    chosen = {"measure": "speed_at_300", "by": "runway"}
    data = data_of(client.get("/trends", params=chosen).text)
    flown = school.lake.query("from approaches where speed_300_kt > 0 and outcome != 'go_around'")
    assert sum(each["count"] for each in data["histogram"]) == len(flown)
    (median,) = (each["value"] for each in data["medians"] if each["series"] == "KGFK 35L")
    assert median == pytest.approx(flown[flown.runway == "35L"].speed_300_kt.median())


def test_an_unstable_approach_is_drawn_against_an_airspeed(client):
    (plot,) = data_of(client.get("/alerts?event=unstable_approach").text)["plots"]
    (limit,), judged = plot["limits"], plot["series"]["channels"]["judged"]
    assert judged["title"] == "Airspeed" and 65 < limit["value"] == 90 < max(judged["values"])


def test_a_rules_alert_is_drawn_on_the_signal_that_it_judged(client):
    (plot,) = data_of(client.get("/alerts?event=bank&fleet=club").text)["plots"]
    judged = plot["series"]["channels"]["judged"]
    assert (judged["title"], max(judged["values"])) == ("Bank", 70)
    assert plot["limits"] == [{"value": 60, "label": "Limit 60°"}]


def test_the_command_serves_an_empty_lake_until_interrupted(tmp_path):
    ingest(tmp_path)
    command = [COMMAND, "serve", "--lake", tmp_path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(trust_env=False, timeout=60) as client:
                client.get(url)
                for page in ("alerts", "flights", "trends", "report", "review", "runs"):
                    assert client.get(urljoin(url, page)).status_code == 200
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
