"""record, replay and accelerate: the commands that work on a user's own program."""
