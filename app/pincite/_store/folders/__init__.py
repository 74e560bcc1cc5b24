"""Imports a wiki from a folder, and exports it to one."""
