"""The Python client. It reaches the store over REST alone, and shares only its reply models."""
