"""Each wiki's Merkle log, the key that signs it, and its checkpoints."""
