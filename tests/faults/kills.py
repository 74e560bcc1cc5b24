"""Kills the server, and then PostgreSQL, under 16 writers. Each has a throwaway store.

python -m tests.faults.kills [--victim server|postgres] [--rounds 50] [--seed 1]
"""

import argparse
import statistics
import threading

from tests.conftest import temporary_home
from tests.faults.crashes import crash
from tests.support.endpoints import Endpoint


def spread(seconds):
    return f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--victim", choices=["server", "postgres"], help="By default, each in turn.")
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    endpoint = Endpoint()
    endpoint.handle_error = lambda *_: None  # its clients are killed in mid-request
    threading.Thread(target=endpoint.serve_forever, daemon=True).start()
    for victim in [given.victim] if given.victim else ["server", "postgres"]:
        with temporary_home() as settings:
            tally, wiki = crash(settings, victim, given.rounds, endpoint.url, given.seed)
        print(f"{victim}, killed {given.rounds} times: nothing lost, nothing partial, and verify finds nothing")
        print(f"  {len(tally.acknowledged):,} writes acknowledged; {len(tally.in_doubt):,} not")
        print(f"  of those, {tally.kept_unacknowledged:,} were kept whole")
        print(f"  vectors given up on: {wiki['failed_embeddings']}")
        if victim == "postgres":
            print(f"  from a kill to the next write: {spread(tally.recovery_seconds)}")
            print(f"  {len(tally.refusal_seconds):,} replies of 503: {spread(tally.refusal_seconds)}", flush=True)


if __name__ == "__main__":
    main()
