"""An Apprise address. Its URL holds passwords and tokens, and never leaves this module."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flightlake.errors import UsageError
from flightlake.tasks.fleet.notices import message
from flightlake.tasks.fleet.notices.news import News

# Escaping makes a message longer than its text.
_SHARE_OF_LIMIT = 0.8
# Two threads that each turned logging off and back could leave it off.
_LOGGING = threading.Lock()


class Address:
    def __init__(self, url: str, number: int) -> None:
        import apprise  # Slow to import, and most runs have no address.

        # Without its pictures, which a reader's program would fetch from the internet.
        asset = apprise.AppriseAsset(
            app_id="flightlake", app_desc="flightlake", image_url_mask="", image_url_logo=""
        )
        service = None
        with _without_logs(), suppress(Exception):
            service = apprise.Apprise.instantiate(url.strip(), asset)
        if service is None:
            raise UsageError(
                f"address {number} of notify is not one that Apprise can use, such as "
                "mailtos://USER:PASSWORD@example.org or json://HOST/PATH; "
                "in a password, write @ / ? # % as %40 %2F %3F %23 %25"
            )
        # Apprise would leave such a recipient out, and say so only in its log.
        if getattr(service, "invalid_targets", None):
            raise UsageError(f"address {number} of notify has a recipient that is not valid")
        self._service, self._sender = service, apprise.Apprise(service, asset)
        self.name = f"address {number} ({service.service_name})"
        # What the lake knows it by. It is slow to make, so that no password can be guessed from it.
        self.key = hashlib.scrypt(
            url.encode(), salt=b"flightlake", n=2**14, r=8, p=1, dklen=4
        ).hex()

    def send(self, news: News, lake: str) -> bool:
        """Whether the service took it."""
        title = message.title(news)
        room = max(int(_SHARE_OF_LIMIT * self._service.body_maxlen) - len(title), len(title))
        body, kind = message.body(news, lake, room), "failure" if news.failures else "warning"
        with _without_logs(), suppress(Exception):
            # Told that it is text, Apprise escapes it for services that take HTML or Markdown.
            return bool(self._sender.notify(body, title, kind, body_format="text"))
        return False


@contextmanager
def _without_logs() -> Iterator[None]:
    """Apprise and the HTTP libraries under it log URLs, and their errors quote them too."""
    with _LOGGING:
        before = logging.root.manager.disable
        logging.disable(logging.CRITICAL)
        try:
            yield
        finally:
            logging.disable(before)
