"""Reads a change to a repository: what it touches, and whether it weakens tests or checks. It knows no beads."""
