"""Prints random transforms, to show speed on shapes that nobody tuned for: draw_cases.py SEED [COUNT [KIND...]]

A kind is a family such as DCT2, or `rough` for a prime factor above 31, or `short` for rows of up to 100 points.
"""

import itertools
import math
import random
import sys

LONGEST_AXIS = {1: 2**24, 2: 4096, 3: 384}


def is_smooth(n: int, largest: int = 7) -> bool:
    for prime in range(2, largest + 1):
        while n % prime == 0:
            n //= prime
    return n == 1


def draw(rng: random.Random, kinds: list[str]) -> str:
    kind, rank = rng.choice(kinds), rng.choice([1, 2, 3])
    style = rng.choices(["power", "smooth", "any"], [3, 5, 2])[0]
    shape = []
    for _ in range(rank):
        n = round(2 ** rng.uniform(3, math.log2(LONGEST_AXIS[rank])))
        if style == "power":
            n = 2 ** round(math.log2(n))
        while style == "smooth" and not is_smooth(n):
            n += 1
        shape.append(n)
    precision = rng.choices(["f32", "f64"], [3, 1])[0]
    signal_bytes = math.prod(shape) * (4 if precision == "f32" else 8) * (2 if kind == "C2C" else 1)
    batch = max(1, int(2 ** rng.uniform(22, 30) / signal_bytes))
    direction = rng.choice(["fwd", "inv"]) if kind == "C2C" else "inv" if kind == "C2R" else "fwd"
    placement = rng.choices(["out", "in"], [3, 1])[0]
    family = kind if rank == 1 else f"{kind}_{rank}D"
    return f"{family}/{'x'.join(map(str, shape))}/batch:{batch}/{precision}/{direction}/{placement}"


def is_wanted(case: str, kinds: list[str]) -> bool:
    shape = [int(length) for length in case.split("/")[1].split("x")]
    if "rough" in kinds and is_smooth(math.prod(shape), 31):
        return False
    return "short" not in kinds or (len(shape) == 1 and shape[0] <= 100)


if __name__ == "__main__":
    generator = random.Random(int(sys.argv[1]))
    families = [kind for kind in sys.argv[3:] if kind not in ("rough", "short")] or ["C2C", "R2C", "C2R"]
    cases = (draw(generator, families) for _ in itertools.count())
    wanted = (case for case in cases if is_wanted(case, sys.argv[3:]))
    print(*itertools.islice(wanted, int(sys.argv[2]) if len(sys.argv) > 2 else 80), sep="\n")
