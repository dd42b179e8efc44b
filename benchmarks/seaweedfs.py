"""A real S3 server for the benchmarks: SeaweedFS, whose `weed` must be on the PATH."""

import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import contextmanager

from tenacity import Retrying, stop_after_delay, wait_fixed

from flightlake.storage import s3

BUCKET = "s3://flights"
_KEY = "benchmark"


@contextmanager
def serving(folder, host="127.0.0.1"):
    """The server's process, with an empty `BUCKET`. This process's variables then lead to it."""
    if not shutil.which("weed"):
        sys.exit("This needs SeaweedFS: put its `weed` on the PATH (conda-forge has it).")
    folder.mkdir()
    credentials = [{"accessKey": _KEY, "secretKey": _KEY}]
    identity = {"name": _KEY, "credentials": credentials, "actions": ["Admin", "Read", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    port = random.randrange(11_000, 20_000)  # Each part also takes the port 10,000 above its own.
    ports = [f"-{p}.port={port + n}" for n, p in enumerate(("s3", "master", "volume", "filer"))]
    options = f"-ip={host} -ip.bind={host} -s3 -s3.config=s3.json -s3.port.iceberg=0 -dir=."
    options += " -filer.localSocket=filer.sock -s3.localSocket=s3.sock -volume.max=64"
    options += " -master.volumeSizeLimitMB=512 -master.electionTimeout=1s"
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://{host}:{port}",
        AWS_REGION="us-east-1",
        AWS_ACCESS_KEY_ID=_KEY,
        AWS_SECRET_ACCESS_KEY=_KEY,
        AWS_EC2_METADATA_DISABLED="true",
        no_proxy=f"127.0.0.1,{host}",
    )
    command = ["weed", "server", *options.split(), *ports]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            for attempt in Retrying(stop=stop_after_delay(120), wait=wait_fixed(1), reraise=True):
                with attempt, s3.requesting(BUCKET) as client:
                    client.create_bucket(Bucket=s3.address(BUCKET)["Bucket"])
            upload(folder / "s3.json", f"{BUCKET}/first")  # The first write makes the volumes.
            yield server
        finally:
            server.kill()


def upload(file, url):
    with s3.requesting(url) as client:
        client.put_object(**s3.address(url), Body=file.read_bytes())
