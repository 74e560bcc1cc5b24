"""`compile`: reads sources for their concepts, and writes a page for each, with every sentence through the gate."""
