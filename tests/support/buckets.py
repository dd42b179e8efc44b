"""An S3 server on loopback, which a test can watch and make misbehave."""

import logging
import threading
from contextlib import contextmanager

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import make_server


def refusal(status, code):
    return Response(f"<Error><Code>{code}</Code><Message>{code}</Message></Error>", status)


class S3Server:
    def __init__(self):
        self._moto, self._lock = DomainDispatcherApplication(create_backend_app), threading.Lock()
        # Each request's method and path.
        self.requests = []
        # Given a request and a function that answers it, this returns the response.
        self.intercept = lambda request, answer: answer()

    def __call__(self, environ, start_response):
        def answer():
            # S3 checks a condition and writes in one step, and moto's threads do not.
            with self._lock:
                return Response.from_app(self._moto, environ, buffered=True)

        request = Request(environ)
        self.requests.append((request.method, request.path))
        return self.intercept(request, answer)(environ, start_response)


@contextmanager
def serving_s3():
    """The server, with the variables by which to reach it and nothing else."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    http = make_server("127.0.0.1", 0, server := S3Server(), threaded=True)
    server.variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{http.port}",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "2",
        "no_proxy": "127.0.0.1",
        **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "test"),
    }
    threading.Thread(target=http.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield server
    finally:
        http.shutdown()
        http.server_close()
