"""`compare`: the same learners under each teaching strategy, on the same budget of turns."""
