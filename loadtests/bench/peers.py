"""The peers' CPU seconds, as JSON. This runs in their own environment, without our packages."""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import gmpy2
from heu import phe

ROWS, COLUMNS, HEARD = 505, 241, 48

# The paper's width of a distance, and its advice for the distances in a ciphertext.
DISTANCE_BITS, PER_PACKAGE = 16, 25


def paillier_phase(kit: Any, rng: random.Random) -> None:
    """One fix's encryptions, table of powers, distances, packing, masks and decryptions."""
    encrypt, decrypt, add = (
        kit.encryptor().encrypt_raw,
        kit.decryptor().decrypt_raw,
        kit.evaluator().add,
    )
    matrix = [
        {j: rng.randint(1, 15) for j in rng.sample(range(COLUMNS), HEARD)} for _ in range(ROWS)
    ]
    scan = [rng.randint(0, 15) for _ in range(COLUMNS)]

    table = [[encrypt(value)] for value in scan]
    for powers in table:
        while len(powers) < 15:
            powers.append(add(powers[-1], powers[0]))
    for start in range(0, ROWS, PER_PACKAGE):
        package, expected = None, 0
        for row in matrix[start : start + PER_PACKAGE]:
            if package is not None:
                package = kit.evaluator().mul(package, 1 << DISTANCE_BITS)
            for column, value in row.items():
                power = table[column][value - 1]
                package = power if package is None else add(package, power)
            expected = (expected << DISTANCE_BITS) + sum(scan[j] * v for j, v in row.items())
        mask = rng.getrandbits(3000)
        if decrypt(add(package, encrypt(mask))) != expected + mask:
            raise AssertionError("the peer's distances are wrong")


def seconds(runs: int, work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return statistics.median(once() for _ in range(runs))


def power(bits: int, runs: int) -> float:
    rng = random.Random(0)
    base, exponent, modulus = (rng.getrandbits(bits) | 1 << bits - 1 | 1 for _ in range(3))
    return seconds(runs, lambda: gmpy2.powmod(base, exponent, modulus))


def locate() -> dict[str, float]:
    rng, kit = random.Random(0), phe.setup(phe.SchemaType.ZPaillier, 3072)
    return {"paillier": seconds(5, lambda: paillier_phase(kit, rng)), "power": power(6144, 15)}


def face() -> dict[str, float]:
    return {"power": power(1536, 1001)}


if __name__ == "__main__":
    print(json.dumps({"locate": locate, "face": face}[sys.argv[1]]()))
