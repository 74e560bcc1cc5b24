"""The web app: server-rendered pages for people."""
