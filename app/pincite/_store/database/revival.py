"""Brings the embedded PostgreSQL back after a crash, for as long as a server or a worker runs."""

import logging
import sys
import threading

from pincite._core.model.errors import SetupError
from pincite._store.database.embedded import Embedded

_WATCH_SECONDS, _RETRY_SECONDS = 0.25, 5
# In global/pg_control, the cluster's state follows its id and two versions.
_STATE, _SHUT_DOWN = slice(16, 20), 1
_log = logging.getLogger(__name__)


def _has_crashed(server: Embedded) -> bool:
    """Return whether it is down without a clean shutdown. A pid file would not tell: a failed start removes it."""
    if server.pid() is not None:
        return False
    try:
        control = (server.data / "global" / "pg_control").read_bytes()
    except OSError:
        return False
    return int.from_bytes(control[_STATE], sys.byteorder) != _SHUT_DOWN


def watch(server: Embedded, stop: threading.Event) -> None:
    """Restart the server whenever it crashes. One that was shut down cleanly, as by `pincite db stop`, stays down."""
    while not stop.wait(_WATCH_SECONDS):
        if _has_crashed(server):
            _log.warning("The embedded PostgreSQL has died, and is being started again. See %s.", server.log)
            try:
                with server.started():
                    _log.info("The embedded PostgreSQL runs again.")
            except Exception as error:  # the watch must outlive whatever a start may raise
                _log.error("%s", error, exc_info=not isinstance(error, SetupError))
                stop.wait(_RETRY_SECONDS)
