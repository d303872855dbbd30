"""An editor's decisions, which rendered videos and timelines share: what to keep, and whom to show when."""
