"""From a bead to the target branch: worktrees, where code is, and landing it."""
