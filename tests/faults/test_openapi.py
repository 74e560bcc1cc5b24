"""schemathesis finds no 500. `long_runs.py` sends many more requests."""

from collections import Counter

from schemathesis import GenerationMode

from tests.faults.generated import Target, operations


def test_no_generated_request_is_a_server_error(client, wiki):
    target, statuses = Target(wiki), Counter()
    for operation in operations(client):
        statuses += target.send(operation, 6, modes=[GenerationMode.POSITIVE])
    assert statuses[200] > statuses[404] and statuses[422], statuses
