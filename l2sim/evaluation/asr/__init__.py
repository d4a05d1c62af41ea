"""Measures of a speech recogniser: error rates, their causes, and the model's own confidence."""
