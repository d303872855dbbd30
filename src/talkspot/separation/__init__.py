"""One voice a person, from the turns and the channels."""
