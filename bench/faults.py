"""The long fault runs of docs/testing.md. They use the tests' own code, on a throwaway store.

python bench/faults.py outages|races|histories|openapi|fuzz [NAME...] [--size N] [--seed N]
"""

import argparse
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from harness import scratch_store

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))


@contextmanager
def wikis():
    """Gives a function that makes a wiki."""
    from dataclasses import replace

    from fastapi.testclient import TestClient

    from pincite._rest.app import create_app
    from pincite._store.access import tokens
    from pincite._store.database.connections import locate
    from pincite._store.settings import Settings
    from pincite._store.store import Store
    from tests.support.wikis import Wiki

    with scratch_store():
        settings = replace(Settings.from_environment(), embedder=None, llm=None, judge=None)
        with Store(replace(settings, database_url=locate(settings, as_owner=True))) as store:
            headers = {"Authorization": f"Bearer {tokens.create(store, 'admin', None, 'bench', 'bench')[1]}"}
            with TestClient(create_app(store), headers=headers) as client:
                yield lambda **settings: Wiki(client, store, f"w{secrets.token_hex(4)}").create(**settings)


def outages(asked):
    from tests.faults.outages import FAILURES, WRITES, fail_each_statement

    logging.disable(logging.ERROR)
    with wikis() as make_wiki:
        for write in asked.names or WRITES:
            failed = {failure: len(fail_each_statement(make_wiki, write, failure)) for failure in FAILURES}
            print(f"{write}: statements failed {failed}")


def races(asked):
    from tests.faults.races import RACES
    from tests.faults.schedules import explore

    with wikis() as make_wiki:
        for race in asked.names or RACES:
            found = explore(make_wiki, RACES[race], asked.size, asked.seed)
            print(f"{race}: {found.schedules or 'uncounted'} schedules, {found.states} states, {found.ran} ran")


def histories(asked):
    from tests.faults.histories import run_history

    seeds = range(asked.seed, asked.seed + (asked.size or 100))
    with wikis() as make_wiki:
        seen = sum((run_history(make_wiki, seed, 100) for seed in seeds), Counter())
    print(f"{len(seeds)} histories of 100 steps agree: {dict(seen)}")


def openapi(asked):
    from tests.faults.generated import Target, operations

    total = Counter()
    with wikis() as make_wiki:
        for operation in operations(make_wiki().client):
            if not asked.names or any(name in operation.label for name in asked.names):
                statuses = Target(make_wiki()).send(operation, asked.size or 100, asked.seed)
                print(f"{operation.label}: {dict(sorted(statuses.items()))}")
                total += statuses
    print(f"{total.total()} requests: {dict(sorted(total.items()))}")


def fuzz(asked):
    """`--size` is the seconds for each parser. libFuzzer ends its process, so each has its own."""
    if len(asked.names) != 1:
        from tests.faults.parsers import PROPERTIES

        options = ["--size", str(asked.size or 60), "--seed", str(asked.seed)]
        command = [sys.executable, __file__, "fuzz"]
        sys.exit(max(subprocess.run([*command, name, *options]).returncode for name in asked.names or PROPERTIES))

    import atheris

    with atheris.instrument_imports(include=["pincite"]):
        from tests.faults.parsers import PIECES, PROPERTIES
    [name] = asked.names

    def check(data):
        """A byte over 127 is a piece of syntax, since coverage cannot see into a regular expression."""
        PROPERTIES[name]("".join(PIECES[byte % len(PIECES)] if byte > 127 else chr(byte or 32) for byte in data))

    os.nice(10)
    limits = [f"-max_total_time={asked.size or 60}", "-max_len=300", "-len_control=20", "-timeout=20"]
    report = ["-verbosity=0", "-print_final_stats=1", f"-artifact_prefix={tempfile.gettempdir()}/pincite-{name}-"]
    print(f"{name}:")
    atheris.Setup([__file__, f"-seed={asked.seed + 1}", *limits, *report], check)
    atheris.Fuzz()


if __name__ == "__main__":
    runs = {run.__name__: run for run in (outages, races, histories, openapi, fuzz)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("names", nargs="*", help="only these writes, races, routes or parsers")
    parser.add_argument("--size", type=int, help="schedules, histories, requests of each kind, or seconds")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    runs[arguments.run](arguments)
