"""Beads, claims, proofs and facts as typed values, and the fold that makes them from ops. Nothing here does I/O."""
