"""Times cases as the calls that a Python program makes."""
