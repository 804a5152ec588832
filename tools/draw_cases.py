"""Prints random transforms, to show speed on shapes that nobody tuned for: draw_cases.py SEED [COUNT [KIND...]]"""

import math
import random
import sys

LONGEST_AXIS = {1: 2**24, 2: 4096, 3: 384}


def is_smooth(n: int) -> bool:
    for prime in (2, 3, 5, 7):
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


if __name__ == "__main__":
    generator = random.Random(int(sys.argv[1]))
    for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 80):
        print(draw(generator, sys.argv[3:] or ["C2C", "R2C", "C2R"]))
