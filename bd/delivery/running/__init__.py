"""The parts of an unattended run: the hosts, their processes, and which bead may start."""
