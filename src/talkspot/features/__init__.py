"""A chunk of observations, and the extractor that makes it."""
