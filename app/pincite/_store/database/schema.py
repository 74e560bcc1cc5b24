"""Checks and upgrades the schema."""

from dataclasses import dataclass

from psycopg.errors import DeadlockDetected, LockNotAvailable
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from pincite._core.model.errors import SetupError
from pincite._store.database import resources, waits
from pincite._store.database.transactions import Transaction

# Applied again after every upgrade, in this order. A change to one of them needs a new migration, even an empty one.
SCRIPTS = (
    "locks",
    "history",
    "renames",
    "retraction",
    "versions",
    "chunks",
    "decisions",
    "staleness",
    "status",
    "reports",
    "handling",
    "triggers",
    "spans",
    "search",
    "log",
    "compile",
    "erasure",
    "answer_erasure",
    "events",
    "audit",
    "comments",
    "roles",
)
REVISIONS = sorted(path.name.partition("_")[0] for path in (resources.MIGRATIONS / "versions").glob("[0-9]*.py"))
_OLDEST_SERVER = 15

_OWNS_SCHEMA = "SELECT has_schema_privilege('pincite', 'CREATE')"
_STATE = """
SELECT current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'),
       (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
       (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'),
       EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector'),
       EXISTS (SELECT FROM pg_tables WHERE (schemaname, tablename) = ('pincite', 'alembic_version'))
"""


@dataclass(frozen=True)
class State:
    server_version: int
    pgvector: str | None
    vector_schema: str | None
    revision: str | None

    @property
    def search_path(self) -> str:
        return f"pincite, {self.vector_schema}"

    @property
    def problem(self) -> str | None:
        if self.revision == REVISIONS[-1]:
            return None
        if self.revision is None:
            return "The database has no pincite schema yet. Run: pincite db upgrade"
        versions = f"(revision {self.revision}; this code has {REVISIONS[-1]})"
        if self.revision < REVISIONS[-1] and self.revision.isdigit():
            return f"The database's schema is older than this pincite {versions}. Run: pincite db upgrade"
        return f"The database's schema is newer than this pincite {versions}. Install a newer pincite."

    @property
    def is_newer(self) -> bool:
        return self.revision is not None and self.revision not in REVISIONS


def inspect(connection: Connection) -> State:
    """Return the versions of the server, pgvector and the schema. Raise if pincite could never run on this server."""
    major, encoding, pgvector, vector_schema, available, has_schema = connection.exec_driver_sql(_STATE).one()
    if major < _OLDEST_SERVER:
        raise SetupError(f"pincite needs PostgreSQL {_OLDEST_SERVER} or later, and the server is version {major}.")
    if encoding != "UTF8":
        raise SetupError(f"The database's encoding is {encoding}. Create one with ENCODING 'UTF8'.")
    if not available:
        raise SetupError(
            "pgvector is not installed on the database server. Install it there (the package is often called "
            f"postgresql-{major}-pgvector), or unset PINCITE_DATABASE_URL to use the embedded server."
        )
    found = connection.exec_driver_sql("SELECT version_num FROM pincite.alembic_version") if has_schema else None
    return State(major, pgvector, vector_schema, found.scalar() if found else None)


def upgrade(engine: Engine) -> State:
    """Upgrade the schema in one transaction and under a lock, so that two servers may try at once."""
    with engine.begin() as connection:
        state = inspect(connection)
        if not state.problem and not connection.exec_driver_sql(_OWNS_SCHEMA).scalar():
            return state  # nothing to upgrade, and this login could not apply sql/ again
        state = lock(connection)
        if state.is_newer:
            raise SetupError(state.problem)
        migrate(connection)
        return inspect(connection)


def lock(connection: Connection) -> State:
    """Wait for any other upgrade or restore, and return the state that it left."""
    connection.exec_driver_sql(
        f"SET LOCAL idle_in_transaction_session_timeout = '{waits.ABANDONED_SECONDS}s';"
        "SET LOCAL statement_timeout = '1h';"
        "SET LOCAL datestyle = 'ISO, MDY'; SET LOCAL standard_conforming_strings = on"
    )
    connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtextextended('pincite upgrade', 0))")
    connection.exec_driver_sql("SET LOCAL lock_timeout = '30s'")
    return inspect(connection)


def migrate(connection: Connection, tables_as_of: str | None = None) -> None:
    """Migrate to this code's schema or, given a revision, to that one's bare tables: no view, trigger or role."""
    from alembic import command
    from alembic.config import Config

    from pincite._store.database import old_anchors

    try:
        if not inspect(connection).pgvector:
            connection.exec_driver_sql("CREATE EXTENSION vector SCHEMA public")
    except DBAPIError as error:
        raise SetupError(
            f"pgvector is not enabled in this database, and this user cannot enable it: {error.orig}\n"
            "Have a superuser run CREATE EXTENSION vector; in the database, then run this again."
        ) from None
    try:
        connection.exec_driver_sql("CREATE SCHEMA IF NOT EXISTS pincite")
        connection.exec_driver_sql("SELECT set_config('search_path', %s, true)", (inspect(connection).search_path,))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(resources.MIGRATIONS).replace("%", "%%"))
        before = inspect(connection).revision
        command.upgrade(config, tables_as_of or "head")
        if tables_as_of is None:
            _apply_scripts(connection)
            if before and before < old_anchors.SINCE:
                old_anchors.recheck(Transaction.within(connection, "upgrade"))
    except DBAPIError as error:
        busy = isinstance(error.orig, LockNotAvailable | DeadlockDetected)
        mend = "Stop the servers that use the database, and try again."
        raise SetupError(
            f"The upgrade failed and changed nothing: {error.orig}\n"
            + (mend if busy else "It needs a user who owns the database and has CREATEROLE.")
        ) from None


def _apply_scripts(connection: Connection) -> None:
    for name in SCRIPTS:
        script = (resources.SQL / f"{name}.sql").read_text(encoding="utf-8")
        connection.exec_driver_sql(script, execution_options={"no_parameters": True})
