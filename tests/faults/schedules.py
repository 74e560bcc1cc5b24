"""Steps concurrent requests through PostgreSQL one statement at a time, in every order that can matter.

Until it ends, a transaction shows another nothing but its locks. So two schedules are in the same state if each side
has run as many statements, and every wait, commit and rollback came at the same counts. Those states form a graph whose
paths are the schedules. `explore` counts the paths, and runs enough of them to take every step out of every state.
"""

import random
import threading
from collections import namedtuple
from functools import cache
from unittest.mock import patch

from pincite._store.access import tokens
from tests.support.statements import intercepted, owner, watching

Explored = namedtuple("Explored", "schedules states ran outcomes")
"""`schedules` is None unless the whole graph was seen."""

_PATIENCE = 60


class _Side(threading.Thread):
    def __init__(self, request):
        super().__init__(daemon=True)
        self._request, self._go, self.still = request, threading.Semaphore(0), threading.Event()
        self.next = self.result = self.error = self.pid = None
        self.steps, self.waits, self.free = 0, False, False

    def run(self):
        try:
            with watching(self._pause):
                self.result = self._request()
        except BaseException as error:
            self.error = error
        self.next = None
        self.still.set()

    def _pause(self, name, connection, send):
        # A read sees one snapshot, taken as it begins. A write's beginning touches nothing.
        if not self.free and (name == "begin") == bool(connection.read_only):
            self.next, self.pid = "read" if connection.read_only else name, connection.info.backend_pid
            self.still.set()
            self._go.acquire()
        return send()

    def release(self):
        self.still.clear()
        self.steps += 1
        self._go.release()


class Stepper:
    """Holds each request before its next statement."""

    def __init__(self, admin, requests):
        self._admin, self.sides = admin, [_Side(request) for request in requests]
        self.trace, self._events = [], ()

    def __enter__(self):
        for side in self.sides:
            side.start()
            assert side.still.wait(_PATIENCE)
        return self

    def __exit__(self, *error):
        for side in self.sides:
            side.free = True
            side.release()
        for side in self.sides:
            side.join(_PATIENCE)

    @property
    def state(self):
        return self._events, tuple((side.steps, side.next, side.waits) for side in self.sides)

    @property
    def ready(self):
        return [number for number, side in enumerate(self.sides) if side.next and not side.waits]

    def step(self, number):
        side = self.sides[number]
        name = side.next
        side.release()
        self._settle()
        self.trace.append(f"{'ABC'[number]} {name}{' (waits)' * side.waits}")
        if side.waits or name in ("commit", "rollback"):
            self._events += ((number, *(each.steps for each in self.sides)),)

    def _settle(self):
        """Until each side stands before a statement, has ended, or is seen to wait for one that stands."""
        for _ in range(_PATIENCE * 200):
            running = [side for side in self.sides if not side.still.wait(0.005)]
            standing = {side.pid for side in self.sides if side not in running and side.next}
            blockers = {
                side.pid: set(self._admin.execute("SELECT pg_blocking_pids(%s)", [side.pid]).fetchone()[0])
                for side in running
            }
            # In a deadlock none stands, and PostgreSQL ends it.
            if all(
                pids & standing or any(blockers.get(pid, set()) & standing for pid in pids)
                for pids in blockers.values()
            ):
                for side in self.sides:
                    side.waits = side in running
                return
        raise TimeoutError(self.trace)

    def results(self):
        while self.ready:
            self.step(self.ready[0])
        for side in self.sides:
            if side.error:
                raise side.error
        return [side.result for side in self.sides]


def unstepped_tokens():
    """No race here changes a token, so looking one up is not a step."""
    authenticate = tokens.authenticate

    def unwatched(*arguments):
        with watching(None):
            return authenticate(*arguments)

    return patch.object(tokens, "authenticate", unwatched)


class _Graph:
    def __init__(self):
        self.steps = {}
        """For each state, where each side's step leads. None if it has not been taken."""
        self._finished = set()

    def is_open(self, state):
        if state is None:
            return True
        if state not in self._finished and not any(map(self.is_open, self.steps[state].values())):
            self._finished.add(state)
        return state not in self._finished

    def choices(self, state):
        steps = self.steps[state]
        untaken = [side for side, after in steps.items() if after is None]
        return untaken or [side for side, after in steps.items() if self.is_open(after)] or list(steps)

    def paths(self, start):
        @cache
        def onward(state):
            return sum(map(onward, self.steps[state].values())) or 1

        return onward(start)


def explore(make_wiki, race, most=None, seed=0, without=None):
    """`race(wiki)` gives the requests, what to observe of their replies, and the outcomes that are allowed."""
    graph, chance, outcomes, wiki = _Graph(), random.Random(seed), [], make_wiki()
    with owner(wiki.store) as admin, intercepted(without), unstepped_tokens():
        while True:
            requests, observe, allowed = race(wiki)
            # Each side is ahead by another amount in each run.
            weights = [chance.random() ** 2 + 0.01 for _ in requests]
            with Stepper(admin, requests) as stepper:
                start = state = stepper.state
                while graph.steps.setdefault(state, dict.fromkeys(stepper.ready)):
                    choices = graph.choices(state)
                    [side] = chance.choices(choices, [weights[choice] for choice in choices])
                    stepper.step(side)
                    assert graph.steps[state][side] in (None, stepper.state), f"One state, two sequels: {stepper.trace}"
                    graph.steps[state][side] = state = stepper.state
                outcomes.append(observe(*stepper.results()))
            assert outcomes[-1] in allowed, f"Not an allowed outcome: {outcomes[-1]} after {', '.join(stepper.trace)}"
            if not graph.is_open(start):
                assert all(outcome in outcomes for outcome in allowed), "An allowed outcome never came about."
                return Explored(graph.paths(start), len(graph.steps), len(outcomes), outcomes)
            if len(outcomes) == most:
                return Explored(None, len(graph.steps), len(outcomes), outcomes)
            wiki = make_wiki()
