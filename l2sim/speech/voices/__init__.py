"""Synthetic voices, driven by phones."""
