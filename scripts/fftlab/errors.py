class InputError(Exception):
    """A file or an argument that fftlab cannot use. The message names it and the cause."""
