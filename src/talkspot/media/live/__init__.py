"""Live sources: pipes, streams, cameras and microphones."""
