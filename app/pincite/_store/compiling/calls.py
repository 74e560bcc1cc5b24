"""A run's calls to the model. Each is paid for once, and none is begun that the budget cannot cover."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from typing import Any

from pincite._core.model import limits
from pincite._models.chat import Chat, Completion, Message, ModelFailed, Patience, UnusableReply, Usage
from pincite._models.endpoint import EndpointFailed
from pincite._store.compiling.running import Running

_BYTES_IN_A_TOKEN = 3.5
_FAILURES_IN_A_ROW = 3
_PATIENCE = Patience(limits.COMPILE_REPLY_SECONDS, limits.COMPILE_RETRY_SECONDS, limits.COMPILE_WAITS)


def tokens_in(size: float) -> int:
    """Estimate the tokens in so many bytes."""
    return round(size / _BYTES_IN_A_TOKEN)


def _size_of(messages: Sequence[Message]) -> int:
    return sum(len(message["content"].encode()) for message in messages)


class Calls:
    def __init__(self, run: Running, chat: Chat) -> None:
        self._run, self._chat, self.model = run, Chat(chat.settings, _PATIENCE), chat.name
        self._changed = threading.Condition()
        self._reserved = self._failures = 0

    def reply(
        self, subject: str, messages: Sequence[Message], schema: dict[str, Any], is_readable: Callable[[str], bool]
    ) -> str:
        """Return the model's reply. One that can be read is kept until the work on its `subject` is finished.

        Raises `ModelFailed` if this call failed, and `Stopped` if no other is worth making.
        """
        run = self._run
        digest = hashlib.sha256(json.dumps([self.model, list(messages)]).encode()).digest()
        key = {"wiki": run.wiki.id, "subject": subject, "digest": digest}
        with run.store.database.read() as tx:
            if kept := tx.fetch_column(str, "compiling.reply", **key):
                return kept[0]
        reply = self._complete(messages, schema).text
        if is_readable(reply):
            with run.write() as tx:
                tx.run("compiling.keep_reply", **key, reply=reply)
        return reply

    def _complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> Completion:
        asked = tokens_in(_size_of(messages))
        # The reply is taken to be as long as the request.
        self._reserve(2 * asked)
        usage = Usage(0, 0)
        try:
            completion = self._chat.complete(messages, schema)
            usage = completion.usage or Usage(asked, tokens_in(len(completion.text.encode())))
        except UnusableReply as error:
            usage = error.usage or Usage(asked, 0)
            raise
        except ModelFailed as error:
            self._give_up_if_hopeless(error)
            raise
        finally:
            with self._changed:
                self._reserved -= 2 * asked
                self._run.report.tokens += usage.input_tokens + usage.output_tokens
                self._changed.notify_all()
        self._failures = 0
        return completion

    def _reserve(self, tokens: int) -> None:
        run, budget = self._run, self._run.options.budget
        with self._changed:
            while budget and run.report.tokens + self._reserved + tokens > budget and not run.report.stopped:
                if not self._reserved:
                    raise run.stop(f"The next call could have gone past the budget of {budget:,} tokens.")
                self._changed.wait()  # the calls under way may take less than was set aside
            run.raise_if_stopped()
            self._reserved += tokens

    def _give_up_if_hopeless(self, error: ModelFailed) -> None:
        """A wrong key or a server that is down is no source's fault. But one request can be too long, or crash it."""
        status = error.status if isinstance(error, EndpointFailed) else None
        if status in (400, 413, 422):
            return
        self._failures += 1
        if status in (401, 402, 403, 404, 429) or self._failures >= _FAILURES_IN_A_ROW:
            raise self._run.stop(f"The model cannot be used, because {error}.")
