"""The runner, settings, errors, seeds, models and workers."""
