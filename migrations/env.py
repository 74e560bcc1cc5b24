"""Run by `pincite db upgrade`, which passes in a connection that holds the upgrade lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="pincite")
with context.begin_transaction():
    context.run_migrations()
