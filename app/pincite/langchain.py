"""pincite's search as a LangChain retriever."""

import logging
from typing import Any

from pydantic import ConfigDict

from pincite._client.client import Client
from pincite._client.evidence import id_of, metadata_of
from pincite._client.shapes import Include, Kind, Mode

try:
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables.config import run_in_executor
except ModuleNotFoundError as error:
    message = "pincite.langchain needs LangChain. In pincite's folder, run: pip install '.[langchain]'"
    raise ModuleNotFoundError(message, name=error.name) from error

__all__ = ["PinciteRetriever"]


class PinciteRetriever(BaseRetriever):
    """A document's content is the hit's text alone, and its metadata cites it back.

    The options are those of `Client.search`, with `k` for `limit`. A call may override them: `invoke(query, k=2)`.
    """

    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not widen the search

    client: Client
    k: int = 4
    mode: Mode | None = None
    kinds: list[Kind] | None = None
    include: list[Include] | None = None
    filters: dict[str, Any] | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        own = {"mode": self.mode, "kinds": self.kinds, "include": self.include, "filters": self.filters}
        results = self.client.search(query, **{"limit": options.pop("k", self.k), **own, **options})
        for notice in results.notices:
            logging.getLogger(__name__).warning("%s", notice)
        return [Document(hit.text, id=id_of(hit), metadata=metadata_of(hit)) for hit in results.hits]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )
