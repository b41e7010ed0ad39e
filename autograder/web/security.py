"""Authentication by token, the Host and Origin checks, and the content security policy."""

import hmac
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, request, session
from werkzeug import Response as BaseResponse

from autograder.storage import compute_digest

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
MAX_REQUEST_BYTES = 1 << 20
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class AccessSettings:
    token: str
    shared_hosts: tuple[str, ...] = ()  # host names that other markers use


def install_security(app: Flask, access: AccessSettings) -> None:
    app.config.update(
        SECRET_KEY=compute_digest(["session", access.token]),
        # Browsers share cookies between the ports of a host, so each token has its own.
        SESSION_COOKIE_NAME=f"neuronlab-{compute_digest(['cookie', access.token])[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        TRUSTED_HOSTS=[*LOOPBACK_HOSTS, *access.shared_hosts],
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
    )

    @app.before_request
    def check_access() -> BaseResponse | None:
        host = request.host  # raises unless it is in TRUSTED_HOSTS
        if request.method not in ("GET", "HEAD") and urlsplit(request.origin or "").netloc != host:
            abort(403, "The request's Origin header is not this app.")
        if (token := request.args.get("token")) is not None:
            if not hmac.compare_digest(token.encode(), access.token.encode()):
                abort(403, "The token is wrong. Open the address that `neuronlab review` printed.")
            session["is_authenticated"] = True
            return redirect("/" + request.path.lstrip("/\\"))  # drops the token from the address
        if not session.get("is_authenticated"):
            abort(403, "A token is needed. Open the address that `neuronlab review` printed.")
        return None

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        for name, value in SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response
