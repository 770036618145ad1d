"""Turns a plan, in whichever format it was written, into beads, and keeps the two in step."""
