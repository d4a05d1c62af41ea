"""Measures: distances, error rates, intervals, effect sizes and agreement."""
