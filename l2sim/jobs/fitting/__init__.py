"""Fits an accent to recordings and their texts."""
