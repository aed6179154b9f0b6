"""The peers' CPU seconds, as JSON. This runs in their own environment, without our packages."""

import functools
import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np

_OPERANDS = (500.0, 500.0, 0.9)

PRODUCT_SAMPLE = 2_048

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
    from heu import phe

    rng, kit = random.Random(0), phe.setup(phe.SchemaType.ZPaillier, 3072)
    return {"paillier": seconds(5, lambda: paillier_phase(kit, rng)), "power": power(6144, 15)}


def face() -> dict[str, float]:
    return {"power": power(1536, 1001)}


def seal_quote() -> dict[str, float]:
    """Keys, three encryptions, (a + b)·q and a decryption, with each object serialised once."""
    import seal

    terms = seal.EncryptionParameters(seal.scheme_type.ckks)
    terms.set_poly_modulus_degree(16384)
    terms.set_coeff_modulus(seal.CoeffModulus.Create(16384, [60, 40, 40, 60]))
    context = seal.SEALContext(terms)
    encoder, evaluator = seal.CKKSEncoder(context), seal.Evaluator(context)

    def transact() -> int:
        keys = seal.KeyGenerator(context)
        public, relinearisation = keys.create_public_key(), keys.create_relin_keys()
        encryptor = seal.Encryptor(context, public)
        a, b, q = (encryptor.encrypt(encoder.encode(np.array([x]), 2.0**40)) for x in _OPERANDS)
        product = evaluator.multiply(evaluator.add(a, b), q)
        product = evaluator.rescale_to_next(evaluator.relinearize(product, relinearisation))
        _expect(encoder.decode(seal.Decryptor(context, keys.secret_key()).decrypt(product))[0], 900)
        return sum(len(one.to_string()) for one in (public, relinearisation, a, b, q, product))

    return {"cpu": seconds(15, transact), "bytes": transact()}


def tenseal_quote(*, multiplies: bool) -> dict[str, float]:
    import tenseal

    def transact() -> int:
        context = tenseal.context(tenseal.SCHEME_TYPE.CKKS, 4096, coeff_mod_bit_sizes=[45, 32, 32])
        context.global_scale = 2**32
        sent = [tenseal.ckks_vector(context, [x]) for x in _OPERANDS[: 2 + multiplies]]
        total = (sent[0] + sent[1]) * sent[2] if multiplies else sent[0] + sent[1]
        _expect(total.decrypt()[0], 900 if multiplies else 1_000)
        keys = context.serialize(save_relin_keys=multiplies, save_galois_keys=False)
        return len(keys) + sum(len(one.serialize()) for one in (*sent, total))

    return {"cpu": seconds(31, transact), "bytes": transact()}


def _expect(found: float, wanted: int) -> None:
    if abs(found - wanted) > 1:
        raise AssertionError("the peer's total is wrong")


def quote() -> dict[str, dict[str, float]]:
    return {
        "seal": seal_quote(),
        "tenseal": tenseal_quote(multiplies=True),
        "tenseal_sum": tenseal_quote(multiplies=False),
    }


def intersection() -> dict[str, float]:
    """One direction at 1,024 × 1,024, in its smallest encoding and at our rate of false matches."""
    import private_set_intersection.python as psi

    ours, theirs = (
        [f"+1202555{line:04}" for line in range(start, start + 1_024)] for start in (0, 512)
    )

    def transact() -> int:
        client, server = psi.client.CreateWithNewKey(True), psi.server.CreateWithNewKey(True)
        setup = server.CreateSetupMessage(2**-40, len(ours), theirs, psi.DataStructure.GCS)
        request = client.CreateRequest(ours)
        response = server.ProcessRequest(request)
        if len(client.GetIntersection(setup, response)) != 512:
            raise AssertionError("the peer's intersection is wrong")
        return sum(len(one.SerializeToString()) for one in (setup, request, response))

    return {"cpu": seconds(5, transact), "bytes": transact()}


def paillier_product() -> float:
    """For each entry: its encryption, and a sum where the other side has a one."""
    from heu import phe

    rng, kit = random.Random(0), phe.setup(phe.SchemaType.ZPaillier, 3072)
    pairs = [(rng.getrandbits(1), rng.getrandbits(1)) for _ in range(PRODUCT_SAMPLE)]

    def transact() -> None:
        encrypt, add = kit.encryptor().encrypt_raw, kit.evaluator().add
        sent = [encrypt(x) for x, _ in pairs]
        total = functools.reduce(add, (one for one, (_, y) in zip(sent, pairs, strict=True) if y))
        if kit.decryptor().decrypt_raw(total) != sum(x * y for x, y in pairs):
            raise AssertionError("the peer's product is wrong")

    return seconds(3, transact) / PRODUCT_SAMPLE


def session() -> dict[str, object]:
    return {"psi": intersection(), "entry": paillier_product(), "sample": PRODUCT_SAMPLE}


if __name__ == "__main__":
    suites: list[Callable[[], object]] = [locate, face, quote, session]
    print(json.dumps(next(suite for suite in suites if suite.__name__ == sys.argv[1])()))
