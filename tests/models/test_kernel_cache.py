import os
import subprocess
import sys

import pytest

IMPORT = "from flightlake.models.kernels import kernel\n"
RUN = "import outer; print(outer.answer(), sum(outer.answer.stats.cache_hits.values()))"


@pytest.fixture
def site(tmp_path):
    """A kernel that calls one in another file."""
    site = tmp_path / "site"
    site.mkdir()
    (site / "inner.py").write_text(f"{IMPORT}@kernel()\ndef part(): return 1")
    (site / "outer.py").write_text(
        f"import inner\n{IMPORT}@kernel()\ndef answer(): return inner.part()"
    )
    return site


def answer_and_cache_hits(site):
    """From a new process, whose home is beside `site`."""
    elsewhere = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    env = {name: value for name, value in os.environ.items() if name not in elsewhere}
    env["HOME"] = str(site.parent / "home")
    said = subprocess.check_output([sys.executable, "-B", "-c", RUN], cwd=site, env=env)
    return tuple(map(int, said.split()))


def block(folder):
    """A file in the folder's place stops even root from writing there, as permissions do not."""
    folder.touch()


def test_a_read_only_install_is_cached_until_a_callee_changes(site):
    block(site / "__pycache__")
    assert [answer_and_cache_hits(site) for _ in range(2)] == [(1, 0), (1, 1)]
    (site / "inner.py").write_text(f"{IMPORT}@kernel()\ndef part(): return 2")
    assert answer_and_cache_hits(site) == (2, 0)


def test_kernels_still_run_with_nowhere_to_cache_them(site):
    block(site / "__pycache__")
    block(site.parent / "home")
    assert answer_and_cache_hits(site) == (1, 0)
