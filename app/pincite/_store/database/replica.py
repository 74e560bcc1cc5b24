"""A streaming replica, which is read only while it has everything that the primary has acknowledged.

Each read asks the primary how far its log goes. That covers retractions, erasures, archiving and every other write,
whichever server or command made them.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar, cast

import psycopg
from sqlalchemy import Engine, exc

from pincite._store.database.endpoint import Endpoint

State = Literal["current", "behind", "down", "foreign"]
_Result = TypeVar("_Result")

_CATCH_UP_SECONDS, _POLL_SECONDS = 0.05, 0.002
_REST_SECONDS = 2
_log = logging.getLogger(__name__)

_IDENTITY = "(SELECT system_identifier FROM pg_control_system()) || ' ' || current_database()"
_PRIMARY = f"""
SELECT {_IDENTITY}, ('x' || left(pg_walfile_name(pg_current_wal_flush_lsn()), 8))::bit(32)::integer,
       pg_current_wal_flush_lsn() - '0/0'
"""
_REPLICA = f"""
SELECT CASE WHEN pg_is_in_recovery() THEN {_IDENTITY} END,
       greatest((pg_control_checkpoint()).timeline_id, (pg_control_recovery()).min_recovery_end_timeline),
       pg_last_wal_replay_lsn() - '0/0'
"""


class _Position(NamedTuple):
    store: str | None
    timeline: int
    offset: int


class Unusable(Exception):
    """The read must go to the primary."""


class Replica:
    def __init__(self, url: str, primary: Engine) -> None:
        self.endpoint, self._primary = Endpoint(url), primary
        self.state: State | None = None
        """As the latest read found it."""
        self.lag_bytes = 0
        self.reads: Counter[str] = Counter()
        """By the state in which they found it, or `conflict`. All but `current` went to the primary."""
        self._resting_until = 0.0

    def attempt(self, read: Callable[[], _Result]) -> _Result:
        """Run `read`, which must connect and call `admit` first. Raise `Unusable` for any fault of the replica's."""
        if self.state in ("down", "foreign") and time.monotonic() < self._resting_until:
            self.reads[self.state] += 1
            raise Unusable
        try:
            result = read()
        except (exc.DBAPIError, exc.TimeoutError, psycopg.Error) as error:
            cause = getattr(error, "orig", error)
            # Replay cancelled the read, to remove rows or take a lock that it was using.
            if isinstance(cause, psycopg.errors.SerializationFailure | psycopg.errors.DeadlockDetected):
                self.reads["conflict"] += 1
                raise Unusable from None
            raise self._mark("down", f"it is not available: {cause}") from None
        self.reads["current"] += 1
        return result

    def admit(self, connection: psycopg.Connection[Any]) -> None:
        """Raise `Unusable` unless the replica has every acknowledged write.

        The connection is left in a transaction whose snapshot is yet to be taken, and so will have them all.
        """
        # The replica first: a true one is then never ahead, while a copy that went its own way may be.
        here, primary = _position(connection), self._primary_position()
        refusal = None
        if here.store != primary.store or (here.timeline, here.offset) > (primary.timeline, primary.offset):
            refusal = self._mark("foreign", "it is not a streaming replica of this store")
        else:
            # Under steady writes a sound replica is always a moment behind. One that lags is not waited for each time.
            patient = time.monotonic() >= self._resting_until
            deadline = time.monotonic() + (_CATCH_UP_SECONDS if patient else 0)
            while here.store and here.offset < primary.offset and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
                here = _position(connection)
            self.lag_bytes = max(0, int(primary.offset - here.offset))
            if self.lag_bytes or (here.store, here.timeline) != (primary.store, primary.timeline):
                refusal = self._mark("behind", rest=patient)
        if refusal:
            connection.commit()
            raise refusal
        # The snapshot so far is older than the check. Unlike a plain COMMIT, this keeps a pooler on the same server.
        connection.execute("COMMIT AND CHAIN")
        if self.state in ("down", "foreign"):
            _log.info("The replica is read again.")
        self.state, self._resting_until = "current", 0.0

    def _primary_position(self) -> _Position:
        try:
            with self._primary.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                return _Position(*connection.exec_driver_sql(_PRIMARY).one())
        except (exc.DBAPIError, exc.TimeoutError):
            raise Unusable from None  # no fault of the replica's, and the read on the primary will name it

    def _mark(self, state: State, why: str | None = None, rest: bool = True) -> Unusable:
        """Record that a read found the replica in this state, and return the error to raise."""
        if why and state != self.state:
            _log.warning("The primary is read instead of PINCITE_REPLICA_URL, because %s", why)
        self.state = state
        self.reads[state] += 1
        if rest:
            self._resting_until = time.monotonic() + _REST_SECONDS
        return Unusable()


def _position(connection: psycopg.Connection[Any]) -> _Position:
    return _Position(*cast(tuple[Any, ...], connection.execute(_REPLICA).fetchone()))
