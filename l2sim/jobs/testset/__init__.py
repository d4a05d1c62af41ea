"""`testset`: a list of sentences in many accents, with every change labelled."""
