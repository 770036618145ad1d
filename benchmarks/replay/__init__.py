"""Replays the commits of real projects as changes, to count false doubts."""
