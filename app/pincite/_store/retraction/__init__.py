"""Retracting, reinstating and erasing sources, and finding what rests on one."""
