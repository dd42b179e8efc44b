import os

import pytest

from flightlake.errors import UsageError
from flightlake.profile import Profile, load_profile
from flightlake.tasks.planning.profiles import Profiles


def test_the_nearest_profile_applies(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    assert Profiles().of(f"{tmp_path}/a/b/log.csv").profile == Profile()
    (tmp_path / "profile.toml").write_text('fleet = "outer"')
    (tmp_path / "a" / "profile.toml").write_text('\ufefffleet = "inner"\r\ncategory = "Transport"')
    found = Profiles().of(f"{tmp_path}/a/b/log.csv").profile
    assert (found.fleet, found.category) == ("inner", "transport")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fleet = ", "not valid UTF-8 TOML"),
        ('flet = "a"', "did you mean 'fleet'"),
        ('category = "glider"', "'trainer' or 'transport'"),
        ('encoding = "klingon"', "not a text encoding"),
        ("rate_hz = 0", "rate_hz"),
        ('intended = ["imelmann"]', "did you mean 'immelmann'"),
        ('[channels]\npitch = "P"', "did you mean 'pitch_deg'"),
        ('[channels]\naltitude_ft = { column = "A", unit = "kt" }', "use one of ft, m, km"),
        ("[standards]\naltitude_ft = 50", "under their maneuver"),
        ("[standards.steep_tirn]\naltitude_ft = 50", "did you mean 'steep_turn'"),
        ("[standards.orbit]\naltitude = 50", "did you mean 'altitude_ft'"),
        ("[standards.orbit]\naltitude_ft = true", "a number above 0"),
        ("[standards.orbit]\naltitude_ft = -50", "a number above 0"),
        ("[standards.orbit]\nbank_deg = 20", r"takes \[least, most\]"),
        ("[standards.orbit]\nbank_deg = [30, 20]", r"takes \[least, most\]"),
        ("[standards.hard_turn]\nroll_out_deg = 10", "use turn_deg"),
        ("[limits]\nbank = 50", "did you mean 'bank_deg'"),
        ("[limits]\nbank_deg = nan", "takes a number"),
        ("[limits]\npitch_down_deg = -10", "above 0"),
        ("[limits]\nbank_deg = 600", "below 180"),
        ("[limits]\nlow_load_g = 3", "below 1"),
        ("[limits]\napproach_gate_ft = 30", "above 50"),
        ("overspeed_kt = 163", r"under \[limits\]"),
        ("limits = 3", "limits"),
    ],
)
def test_a_wrong_profile_gets_one_line(tmp_path, text, cause):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(UsageError, match=cause) as refused:
        load_profile(tmp_path / "p.toml")
    assert "\n" not in str(refused.value)


def test_a_profile_from_a_pipe_is_refused_and_not_taken_for_an_empty_one(tmp_path):
    os.mkfifo(tmp_path / "profile.toml")
    with pytest.raises(UsageError, match="is a pipe"):
        load_profile(tmp_path / "profile.toml")


def test_standards_and_limits_come_back_from_the_lakes_json(tmp_path):
    (tmp_path / "a.prm").write_text("a layout")
    (tmp_path / "p.toml").write_text(
        'layout = "a.prm"\n'
        "limits = { low_load_g = 0, overspeed_kt = false, bank_deg = 50 }\n"
        '[standards."Steep turn"]\nbank_deg = [45, 55]\nairspeed_kt = false\nload_g = 2.5'
    )
    written = load_profile(tmp_path / "p.toml")
    profile = Profile.model_validate_json(written.model_dump_json(exclude_defaults=True))
    assert profile.digest == written.digest != Profile().digest
    assert profile.limits == {"low_load_g": 0, "overspeed_kt": False, "bank_deg": 50}
    assert profile.limits["overspeed_kt"] is False
    assert {each.name: str(each) for each in profile.standard("steep_turn")} == {
        "altitude": "±100 ft",
        "bank": "45 to 55°",
        "roll_out": "±10°",
        "load": "up to 2.5 g",
    }
