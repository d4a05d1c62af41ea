"""The learners, with a module for each of their four boxes in Figure 1 of Islam et al."""
