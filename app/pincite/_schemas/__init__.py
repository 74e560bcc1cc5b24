"""Requests and replies, shared by the store, the doors and the client."""
