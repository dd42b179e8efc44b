from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from lakes import backfill, nightly, process
from synthetic import START, circuit, dated

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.lake.removal import remove


def log(day):
    return dated(circuit(seed=day), START + timedelta(days=day)).to_csv(index=False)


@pytest.fixture
def bucket(s3_client):
    s3_client.create_bucket(Bucket="logs")
    return lambda key, text: s3_client.put_object(Bucket="logs", Key=key, Body=text)


def test_an_inbox_in_s3_of_more_than_one_page(bucket, lake):
    # Notes fill the listing's first page, which holds 1,000, so the logs are on its second.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(bucket, (f"in/a/{n}.txt" for n in range(1001)), ["Tyres"] * 1001))
    bucket("profile.toml", 'fleet = "club"')
    bucket("in/z/profile.toml", 'fleet = "school"')
    bucket("in/z/N1/a b#?.csv", log(0))
    bucket("in/QAR.DAT", log(1))
    bucket("inside/not.csv", log(2))
    assert nightly("s3://logs/in/", lake).files == {"ignored": 1002, "processed": 2}
    rows = Lake(lake).query("select path, fleet from flights order by 1").values.tolist()
    assert rows == [["s3://logs/in/QAR.DAT", "club"], ["s3://logs/in/z/N1/a b#?.csv", "school"]]

    bucket("in/QAR.DAT", log(3))
    summary = nightly("s3://logs/in", lake)
    assert (summary.flights, summary.unchanged) == (1, 1003)
    bucket("in/z/profile.toml", 'fleet = "college"')
    assert backfill((), lake).flights == 1
    assert len(remove(["s3://logs/in/QAR.DAT"], lake)) == 2
    assert Lake(lake).query("select fleet from flights").fleet.tolist() == ["college"]
    with pytest.raises(UsageError, match="no file or folder"):
        process("s3://logs/nothing", lake)
    with pytest.raises(UsageError, match="names no"):
        process("s3://", lake)
