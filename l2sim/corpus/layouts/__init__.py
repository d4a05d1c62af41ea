"""Corpora in the layouts of other tools."""
