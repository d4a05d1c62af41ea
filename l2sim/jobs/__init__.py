"""A folder for each command that writes a run: its settings, job, result and report."""
