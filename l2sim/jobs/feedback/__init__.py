"""`feedback`: a grade for free speech, and what to correct in it."""
