"""`simulate`: one teacher teaches one learner a list of words."""
