"""The commands that write no run folder."""
