"""The long forms of this folder's tests, on a throwaway store. docs/internals/testing.md describes them.

python -m tests.faults.long_runs outages|races|histories|openapi [NAME...] [--size N] [--seed N]
"""

import argparse
import logging
import secrets
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

from fastapi.testclient import TestClient

from pincite._rest.app import create_app
from pincite._store.database.connections import locate
from pincite._store.store import Store
from tests.conftest import temporary_home
from tests.faults.generated import Target, operations
from tests.faults.histories import run_history
from tests.faults.outages import FAILURES, WRITES, fail_each_statement
from tests.faults.races import RACES
from tests.faults.schedules import explore
from tests.support.callers import new_token
from tests.support.wikis import Wiki


@contextmanager
def wikis():
    """Yield a function that makes a wiki."""
    with temporary_home() as home:
        settings = replace(home, embedder=None, llm=None, judge=None)
        with Store(replace(settings, database_url=locate(settings, as_owner=True))) as store:
            headers = {"Authorization": f"Bearer {new_token(store, 'admin')[1]}"}
            with TestClient(create_app(store), headers=headers) as client:
                yield lambda **settings: Wiki(client, store, f"w{secrets.token_hex(4)}").create(**settings)


def outages(asked):
    logging.disable(logging.ERROR)
    with wikis() as make_wiki:
        for write in asked.names or WRITES:
            failed = {failure: len(fail_each_statement(make_wiki, write, failure)) for failure in FAILURES}
            print(f"{write}: statements failed {failed}")


def races(asked):
    with wikis() as make_wiki:
        for race in asked.names or RACES:
            found = explore(make_wiki, RACES[race], asked.size, asked.seed)
            print(f"{race}: {found.schedules or 'uncounted'} schedules, {found.states} states, {found.ran} ran")


def histories(asked):
    seeds = range(asked.seed, asked.seed + (asked.size or 100))
    with wikis() as make_wiki:
        seen = sum((run_history(make_wiki, seed, 100) for seed in seeds), Counter())
    print(f"{len(seeds)} histories of 100 steps agree: {dict(seen)}")


def openapi(asked):
    total = Counter()
    with wikis() as make_wiki:
        for operation in operations(make_wiki().client):
            if not asked.names or any(name in operation.label for name in asked.names):
                statuses = Target(make_wiki()).send(operation, asked.size or 100, asked.seed)
                print(f"{operation.label}: {dict(sorted(statuses.items()))}")
                total += statuses
    print(f"{total.total()} requests: {dict(sorted(total.items()))}")


if __name__ == "__main__":
    runs = {run.__name__: run for run in (outages, races, histories, openapi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("names", nargs="*", help="only these writes, races or routes")
    parser.add_argument("--size", type=int, help="schedules, histories, or requests of each kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    runs[arguments.run](arguments)
