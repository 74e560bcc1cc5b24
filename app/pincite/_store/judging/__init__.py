"""The judge's scores: those that are kept by their pair, and the queue of claims that wait for one."""
