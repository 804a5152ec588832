"""Times whole PyTorch functions with transforms in them, in several ways."""
