"""Reading from S3. Credentials, region and endpoint are AWS's usual variables and files."""

import errno
import io
import os
import posixpath
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from typing import IO, Any

from flightlake import limits

SCHEME = "s3://"
# How many requests one process may have under way.
PARALLEL_REQUESTS = 16
# An archived object cannot be read until someone restores it.
ARCHIVED = errno.ENODATA
_DOWNLOAD_IN_MEMORY_BYTES, _BLOCK_BYTES = 2**26, 2**20
_ERROR_NUMBERS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 412: errno.ESTALE}
_CLIENT_LOCK = threading.Lock()


class Url(str):
    """An `s3://` URL, with as much of `Path` as the users of a lake need."""

    def __truediv__(self, name: str) -> "Url":
        return Url(f"{self}/{name}")

    @property
    def name(self) -> str:
        return posixpath.basename(self)

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]

    def read_bytes(self) -> bytes:
        return get(self)[0]


def address(url: str) -> dict[str, str]:
    bucket, _, key = url.removeprefix(SCHEME).partition("/")
    return {"Bucket": bucket, "Key": key}


@contextmanager
def requesting(url: str) -> Iterator[Any]:
    """An S3 client. Its errors come out as the `OSError` that a disk would give."""
    from botocore import exceptions

    try:
        variables = frozenset(each for each in os.environ.items() if each[0].startswith("AWS_"))
        with _CLIENT_LOCK:
            client = _client(variables)
        yield client
    except exceptions.ClientError as error:
        problem, status = error.response["Error"], error.response["ResponseMetadata"]
        if problem.get("Code") == "InvalidObjectState":
            raise OSError(ARCHIVED, "it is archived in Glacier", url) from None
        number = _ERROR_NUMBERS.get(status["HTTPStatusCode"], errno.EIO)
        number = {"ConditionalRequestConflict": errno.EBUSY, "NotImplemented": errno.ENOTSUP}.get(
            problem.get("Code"), number
        )
        raise OSError(number, problem.get("Message") or problem.get("Code"), url) from None
    except exceptions.ParamValidationError:
        raise FileNotFoundError(errno.ENOENT, "no bucket can have that name", url) from None
    except exceptions.BotoCoreError as error:
        raise OSError(errno.EIO, str(error), url) from None


@lru_cache(maxsize=1)
def _client(variables: frozenset[tuple[str, str]]) -> Any:
    """One for the process, until its `AWS_*` variables change."""
    from botocore.config import Config
    from botocore.session import Session

    config = Config(
        connect_timeout=10, max_pool_connections=2 * PARALLEL_REQUESTS, retries={"mode": "standard"}
    )
    # botocore knows only AWS_DEFAULT_REGION, where AWS's other tools prefer AWS_REGION.
    return Session().create_client("s3", dict(variables).get("AWS_REGION") or None, config=config)


def get(url: str, **options: str) -> tuple[bytes, dict[str, Any]]:
    """The object's bytes, and the rest of the server's answer."""
    try:
        with requesting(url) as client:
            answer = client.get_object(**address(url), **options)
            return answer["Body"].read(), answer
    except PermissionError:
        # To credentials that cannot list the whole bucket, S3 may call a missing object denied.
        if is_listed(url):
            raise
        raise FileNotFoundError(errno.ENOENT, "No such object", url) from None


def is_listed(url: str) -> bool:
    bucket, key = address(url).values()
    with requesting(url) as client:
        page = client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1)
    return key in [each["Key"] for each in page.get("Contents", ())]


def look_at(url: str) -> tuple[int, datetime]:
    """An object's size and modification time."""
    if not address(url)["Key"]:
        raise FileNotFoundError(errno.ENOENT, "a bucket is not an object", url)
    with requesting(url) as client:
        head = client.head_object(**address(url))
    return head["ContentLength"], _to_the_second(head["LastModified"])


def objects(url: str) -> Iterator[tuple[str, int, datetime]]:
    """The URL, size and modification time of every object below a prefix, in name order."""
    bucket = address(url)["Bucket"]
    for page in _pages(url):
        for each in page.get("Contents", ()):
            key, modified = each["Key"], _to_the_second(each["LastModified"])
            yield f"{SCHEME}{bucket}/{key}", each["Size"], modified


def children(url: str) -> Iterator[str]:
    """The names of the objects and prefixes just below a prefix."""
    for page in _pages(url, Delimiter="/"):
        keys = [each["Key"] for each in page.get("Contents", ())]
        keys += [each["Prefix"][:-1] for each in page.get("CommonPrefixes", ())]
        yield from filter(None, map(posixpath.basename, keys))


def _pages(url: str, **options: str) -> Iterator[dict[str, Any]]:
    bucket, prefix = address(f"{url}/").values()
    with requesting(url) as client:
        yield from client.get_paginator("list_objects_v2").paginate(
            Bucket=bucket, Prefix=prefix, **options
        )


def _to_the_second(instant: datetime) -> datetime:
    """Some servers list milliseconds, which an object's own header never has."""
    return instant.replace(microsecond=0).astimezone(UTC)


def download(url: str) -> IO[bytes]:
    """A local copy, since a file is read more than once and not always in order."""
    copy = tempfile.SpooledTemporaryFile(_DOWNLOAD_IN_MEMORY_BYTES)  # noqa: SIM115 - It is returned.
    with requesting(url) as client, (answer := client.get_object(**address(url)))["Body"]:
        limits.check_size("the file", answer["ContentLength"], limits.EXPANDED_BYTES)
        shutil.copyfileobj(answer["Body"], copy, _BLOCK_BYTES)
    copy.seek(0)
    return copy


def open_in_parts(url: str, size_bytes: int) -> IO[bytes]:
    """For a file of which little may be wanted: only the parts that are read are fetched."""
    return io.BufferedReader(_Ranges(url, size_bytes), _BLOCK_BYTES)


class _Ranges(io.RawIOBase):
    def __init__(self, url: str, size_bytes: int) -> None:
        self._url, self._size, self._at = url, size_bytes, 0
        self._same_object: dict[str, str] = {}

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError(errno.EINVAL, "seek before the start", self._url)
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        data = self._fetch(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._fetch(self._size)

    def _fetch(self, most: int) -> bytes:
        if (end := min(self._at + most, self._size)) <= self._at:
            return b""
        data, answer = get(self._url, Range=f"bytes={self._at}-{end - 1}", **self._same_object)
        # An object that is replaced meanwhile gives an error, and not parts of two files.
        self._same_object = {"IfMatch": answer["ETag"]}
        self._at += len(data)
        return data
