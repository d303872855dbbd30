"""Following faces within a shot."""
