"""The formats that make history provable: Merkle trees, signed notes, checkpoints, leaves and receipts."""
