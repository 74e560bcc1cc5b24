"""The program: its entry point, the server, the worker and logging."""
