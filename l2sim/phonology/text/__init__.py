"""The one reader of written English: a text becomes all the ways of saying it, the likeliest first."""
