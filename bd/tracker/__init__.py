"""The rules of beads, claims and sync, as functions over a context or a transaction."""
