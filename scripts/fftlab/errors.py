import sys


class InputError(Exception):
    """A file or an argument that fftlab cannot use. The message names it and the cause."""


class ForeignFileError(InputError):
    """A file in another format than was asked for, as against a damaged one."""


class MissingPackageError(InputError):
    def __init__(self, package: str, purpose: str) -> None:
        super().__init__(f"{purpose} needs a package that is not installed: {sys.executable} -m pip install {package}")
