"""From a provider's reply, with its own kind of citations, to an answer that is ready to record.

    draft = adapters.from_anthropic(message, hits)
    client.record_answer(**draft, question=question)

A reply is the SDK's object or its JSON. No SDK is imported.
"""

from pincite.adapters._anthropic import from_anthropic
from pincite.adapters._cohere import from_cohere
from pincite.adapters._draft import Draft
from pincite.adapters._gemini import from_gemini
from pincite.adapters._openai import from_openai
from pincite.adapters._reading import CitationError

__all__ = ["CitationError", "Draft", "from_anthropic", "from_cohere", "from_gemini", "from_openai"]
