"""Face clips for data sets: one visible speaker each, in step with their sound."""
