"""What the doors call: the gate, search and audit, on PostgreSQL."""
