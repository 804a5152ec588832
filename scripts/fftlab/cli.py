"""Where fftlab starts."""

import io
import sys

from fftlab.errors import InputError
from fftlab.gate import BAD_INPUT
from fftlab.installation import default_program
from fftlab.interpose.accelerate import Acceleration, accelerate_command
from fftlab.terminal import complain


def main() -> None:
    # Under cron's bare locale, a name that cannot be printed must not turn a pass into a crash.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # This has nothing to parse, and the parser's imports would add a tenth of a second to the program's time.
        if sys.argv[1:3] == ["accelerate", "--"] and (command := sys.argv[3:]):
            sys.exit(accelerate_command(Acceleration(default_program()), command, None))
        from fftlab.app import run_app

        run_app()
    except (InputError, OSError) as error:
        complain(error)
        sys.exit(BAD_INPUT)
