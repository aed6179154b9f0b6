"""The Rust side against SEAL itself, for every parameter set."""

import random
import struct

import numpy as np
import pytest
import seal
from veilway_core import ProtocolError
from veilway_core.cryptosystem import cryptosystem

SCHEMES = ["ckks", "bfv", "bgv"]
SEED = bytes(32)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("maker", ["rust", "seal"])
def test_the_largest_sums_are_exact_under_either_sides_keys(scheme, maker):
    system, rng = cryptosystem(f"{scheme}-sum"), random.Random(0)
    parameters, generator = system.parameters, seal.KeyGenerator(system.context)
    public, secret = {
        "rust": (parameters.public_key(SEED), parameters.secret_key(SEED)),
        "seal": (generator.create_public_key().to_string(), generator.secret_key().to_string()),
    }[maker]
    for draw in (lambda: parameters.bound, lambda: rng.randrange(parameters.bound), lambda: 0):
        rows = [[draw() if slot % 8 < 4 else 1 for slot in range(128)] for _ in range(8)]
        total = system.add([system.encrypt(system.encryptor(public), row) for row in rows])
        assert parameters.decrypt(secret, total, 136) == [*np.sum(rows, axis=0), *[0] * 8]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_seal_decrypts_with_a_rust_key_and_has_noise_to_spare(scheme):
    system = cryptosystem(f"{scheme}-sum")
    ciphertext = system.encrypt_constant(system.encryptor(system.parameters.public_key(SEED)), 77)
    secret = system.parameters.secret_key(SEED)
    assert system.decrypt_constant(secret, ciphertext) == 77
    with pytest.raises(ProtocolError, match="does not decrypt"):
        system.decrypt_constant(system.parameters.secret_key(b"x" * 32), ciphertext)
    if scheme != "ckks":
        decryptor = seal.Decryptor(system.context, system.context.from_secret_str(secret))
        assert decryptor.invariant_noise_budget(system.context.from_cipher_str(ciphertext)) >= 8


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_largest_products_are_exact(scheme):
    system = cryptosystem(f"{scheme}-product")
    for percent in (100, 99, 37, 1, 0) * 4:
        generator = seal.KeyGenerator(system.context)
        encryptor = system.encryptor(generator.create_public_key().to_string())
        secret, key = generator.secret_key().to_string(), generator.create_relin_keys().to_string()
        row = [2_500_000, 2_500_000, 2_500_000, 2_499_999, 1, 0, 1, 1] * 16
        terms = [system.encrypt(encryptor, row) for _ in range(4)]
        product = system.multiply(terms, system.encrypt_percentage(encryptor, percent), key)
        expected = [4 * value * (100 if slot % 8 else percent) for slot, value in enumerate(row)]
        assert system.parameters.decrypt(secret, product, 128) == expected
        if scheme != "ckks":
            decryptor = seal.Decryptor(system.context, generator.secret_key())
            assert decryptor.invariant_noise_budget(system.context.from_cipher_str(product)) >= 2


@pytest.mark.parametrize("name", ["ckks-sum", "bfv-product", "bgv-flooded"])
def test_damaged_bytes_are_refused_or_harmless(name):
    system, rng = cryptosystem(name), random.Random(0)
    public = system.parameters.public_key(SEED)
    good = system.encrypt(system.encryptor(public), [1])
    other = cryptosystem("bgv-sum")
    foreign = other.encrypt(other.encryptor(other.parameters.public_key(SEED)), [1])
    for data, use in [(good, lambda data: system.add([data, good])), (public, system.encryptor)]:
        # Everything before the residues is checked, but for the minor version of its two boxes.
        header = [data[:at] + b"\xee" + data[at + 1 :] for at in range(113) if data[at] != 0xEE]
        unreduced = data[:113] + b"\xff" * 8 + data[121:]
        for bad in [b"", data[:-1], data + b"\0", data * 20, foreign, unreduced, *header]:
            with pytest.raises(ProtocolError):
                use(bad)
        for _ in range(100):
            at = rng.randrange(len(data))
            try:
                use(data[:at] + rng.randbytes(1) + data[at + 1 :])
            except ProtocolError as error:
                assert "for these parameters" in str(error)
    with pytest.raises(ProtocolError, match="for these parameters"):
        system.add([good, good[:113] + bytes(len(good) - 113)])


@pytest.mark.parametrize("purpose", ["sum", "product"])
@pytest.mark.parametrize("scheme", ["ckks", "bgv"])
def test_a_peer_chooses_no_scale_or_correction_factor(scheme, purpose):
    system = cryptosystem(f"{scheme}-{purpose}")
    generator = seal.KeyGenerator(system.context)
    encryptor = system.encryptor(generator.create_public_key().to_string())
    result, secret = system.encrypt(encryptor, [7]), generator.secret_key().to_string()
    if purpose == "product":
        key = generator.create_relin_keys().to_string()
        result = system.multiply([result], system.encrypt_percentage(encryptor, 1), key)
    assert system.parameters.decrypt(secret, result, 1) == [7]
    at, field = (73, struct.pack("<d", 2.0)) if scheme == "ckks" else (81, struct.pack("<Q", 2))
    with pytest.raises(ProtocolError, match="for these parameters"):
        system.parameters.decrypt(secret, result[:at] + field + result[at + 8 :], 1)
