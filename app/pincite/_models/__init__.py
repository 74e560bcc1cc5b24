"""Language models: the chat endpoint and the judge. None of them runs while a transaction is open."""
