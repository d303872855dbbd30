"""Many videos: a result folder for each, and one summary."""
