"""State as a pure function of a set of ops: their order of arrival and their repeats make no difference."""
