"""The web server: loopback only, behind a random token, and with no file but this result's recording."""

import json
import secrets
import socket
import warnings
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any

from flask import Flask, Response, abort, redirect, request, send_file
from werkzeug.exceptions import SecurityError
from werkzeug.serving import WSGIRequestHandler, make_server

from talkspot.errors import TalkspotError
from talkspot.result.corrections import SeenTogether
from talkspot.result.folder import locked
from talkspot.review.playable import Playable
from talkspot.review.session import Session, Stale

_HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serving(
    folder: Path | str, *, port: int = 0, browser: bool = False, video: Path | str | None = None, force: bool = False
) -> Iterator[str]:
    """Serve a result's report with editing for as long as the block lasts, and yield its address.

    Args:
        folder: A result folder, in which each correction is saved.
        port: The port on 127.0.0.1. By default any free one.
        browser: Open the page in the user's browser.
        video: The new place of a source that has moved.
        force: Keep no copy of the folder's files that were changed.
    """
    session, token = Session(Path(folder), force), secrets.token_urlsafe(24)
    playable = Playable(session.result, Path(video) if video else None)
    if playable.error:
        warnings.warn(playable.error, stacklevel=1)
    try:
        listener = socket.create_server((_HOST, port))  # werkzeug would answer a busy port by ending the program
    except (OSError, OverflowError) as error:
        raise TalkspotError(f"port {port} cannot be used ({error}); choose another, or leave it out") from error
    with listener:
        # Other users can see a browser's command line, so it gets a token that works only once.
        origin, once = f"http://{_HOST}:{listener.getsockname()[1]}", [secrets.token_urlsafe(24)]
        app = _app(session, playable, token, once)
        server = make_server(_HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        if browser:
            Thread(target=webbrowser.open, args=(f"{origin}/{once[0]}",), daemon=True).start()
        try:
            yield f"{origin}/{token}/"
        finally:
            server.shutdown()
            if session.folder.is_dir():
                with locked(session.folder):  # waits for a save that is under way
                    pass


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Each line would hold the token."""


def _app(session: Session, playable: Playable, token: str, once: list[str]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[_HOST, "localhost"], MAX_CONTENT_LENGTH=1 << 16)

    @app.before_request
    def check_token() -> Any:
        given = request.path.split("/")[1].encode()
        if isinstance(request.routing_exception, SecurityError):  # a foreign Host
            raise request.routing_exception
        if once and secrets.compare_digest(given, once[0].encode()):
            once.clear()
            return redirect(f"/{token}/")
        if not secrets.compare_digest(given, token.encode()):
            abort(403, "Open the whole address that talkspot review printed.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(TalkspotError)
    def refuse(error: TalkspotError) -> tuple[Response, int]:
        answer = {"error": str(error), "insist": error.fact if isinstance(error, SeenTogether) else None}
        return Response(_line(answer), mimetype="application/json"), 409 if isinstance(error, Stale) else 422

    @app.get(f"/{token}/")
    def page() -> bytes:
        return session.page(["video"] if playable.original else []).encode(errors="replace")

    @app.get(f"/{token}/version")
    def version() -> dict[str, str]:
        return {"version": session.version()}

    @app.get(f"/{token}/<any(video, copy):which>")
    def recording(which: str) -> Response:
        path = playable.original if which == "video" else playable.copy
        if not path or not path.is_file():
            abort(404)
        return send_file(path, download_name=f"{which}{path.suffix}", etag=False)

    app.post(f"/{token}/copy")(playable.make_copy)

    @app.post(f"/{token}/edit")
    def edit() -> Response:
        try:
            answers = session.edit(**request.get_json())
            first = next(answers)
        except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
            raise TalkspotError(f"that is not a correction ({error})") from error

        def lines() -> Iterator[str]:
            yield _line(first)
            try:
                yield from map(_line, answers)
            except TalkspotError as error:
                yield _line({"error": f"The change was not saved: {error}"})

        response = Response(lines(), mimetype="application/x-ndjson")
        response.call_on_close(answers.close)
        return response

    return app


def _line(data: dict[str, Any]) -> str:
    return json.dumps(data) + "\n"
