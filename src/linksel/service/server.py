"""Running the service on a port."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import uvicorn
from uvicorn.protocols.http.auto import AutoHTTPProtocol

from linksel._core import PathLike, require_within
from linksel.deploy import Model, load_model
from linksel.errors import InputError
from linksel.policies import HOLD_S, Policy
from linksel.service.app import create_app
from linksel.service.gate import is_loopback

LOOPBACK = "127.0.0.1"
SHUTDOWN_S = 5
HEADERS_TIMEOUT_S = 10


class _TimedProtocol(AutoHTTPProtocol):  # type: ignore[misc, valid-type]
    """Closes a connection that is slow to begin a request. Uvicorn's own timer runs only after an answer."""

    _deadline: asyncio.TimerHandle

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._deadline = self.loop.call_later(HEADERS_TIMEOUT_S, self._close_if_idle)

    def on_response_complete(self) -> None:
        self._deadline.cancel()
        self._deadline = self.loop.call_later(HEADERS_TIMEOUT_S, self._close_if_idle)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._deadline.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def serve(
    selector: PathLike | Model | Policy,
    *,
    host: str = LOOPBACK,
    port: int = 8000,
    hold_s: float = HOLD_S,
    token: str | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve a model file, a model or a policy until interrupted. `on_ready` gets the URL; port 0 takes a free one.

    Any address but loopback needs a `token`.
    """
    if token is None and not is_loopback(host):
        raise InputError(
            f"{host or 'an empty host'} is not a loopback address, so it needs a token. The command takes "
            "one from LINKSEL_TOKEN or `token_file`, and Python as the argument token."
        )
    require_within(port, 0, 65535, "port")
    chosen = selector if isinstance(selector, Model | Policy) else load_model(selector)
    app = create_app(chosen, hold_s=hold_s, token=token)
    config = uvicorn.Config(
        app,
        http=_TimedProtocol,
        log_level="warning",
        access_log=False,
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=SHUTDOWN_S,
    )
    with _listen(LOOPBACK if host.lower() == "localhost" else host, port) as listener, suppress(KeyboardInterrupt):
        if on_ready:
            on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} of {host} is in use; choose another with `port`") from error
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on port {port} of {host}: {cause}") from error
    # Connections inherit this. Without it, each small answer waits some 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
