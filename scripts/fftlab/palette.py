"""A card's colour, by its place on the command line: the same in the figures and in the report."""

# Okabe and Ito's colour-blind-safe palette without its yellow, then three of Paul Tol's muted colours.
_COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
]


def card_colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]
