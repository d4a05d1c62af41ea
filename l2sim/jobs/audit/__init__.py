"""`audit`: which accents break a recogniser, why, and whether it is worse than a baseline."""
