"""Parses arguments, calls a job and prints."""
