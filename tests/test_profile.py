import pytest

from flightlake.errors import UsageError
from flightlake.profile import Profile, load_profile, nearest_profile


def test_the_nearest_profile_applies(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    assert nearest_profile(tmp_path / "a" / "b") == Profile()
    (tmp_path / "profile.toml").write_text('fleet = "outer"')
    (tmp_path / "a" / "profile.toml").write_text('\ufefffleet = "inner"\r\ncategory = "Transport"')
    found = nearest_profile(tmp_path / "a" / "b")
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
    ],
)
def test_a_wrong_profile_gets_one_line(tmp_path, text, cause):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(UsageError, match=cause) as refused:
        load_profile(tmp_path / "p.toml")
    assert "\n" not in str(refused.value)
