"""The client's methods for affected answers and packs."""

import io
import zipfile
from datetime import UTC, datetime

from tests.support.wikis import POLICY, claim

pytest_plugins = ["tests.support.servers"]


def test_an_answer_is_handled_and_reported(api):
    api.add_source("policy.md", POLICY)
    answer = api.record_answer("Refunds take 30 days.", [claim("Refunds take 30 days.", "doc://policy.md#L3")])
    api.retract("policy.md", "Withdrawn.")
    [waiting] = api.list_affected()
    assert api.mark_handled([answer.id], "Rang.", seen={waiting.id: waiting.etag}).changed == [answer.id]
    pack = zipfile.ZipFile(io.BytesIO(api.report("policy.md", since=answer.created_at, until=datetime.now(UTC).date())))
    assert b'"Rang."' in pack.read("affected-users.csv")
    assert api.reopen_answers([answer.id], "No reply.").changed == [answer.id]
    assert list(api.list_affected("handled")) == []
