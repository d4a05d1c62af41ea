"""The teacher, with a module for each of its four boxes in Figure 1 of Islam et al."""
