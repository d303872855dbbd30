"""Words: reading them, and giving them to speakers."""
