"""`score`: how well real speakers read a text, phone by phone."""
