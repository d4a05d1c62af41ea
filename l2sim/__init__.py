"""Simulate how people learn to pronounce English. Each command is a function here."""

import lazy_loader

# The names are in `__init__.pyi`. Each is imported on first use, so that a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
