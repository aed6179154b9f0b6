"""Microsoft SEAL under one parameter set. No bytes reach it before the Rust core has
checked them."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import seal

from veilway_core._native import (
    MAX_ITINERARIES,
    PERCENT_SCALE,
    SLOTS,
    Parameters,
    ProtocolError,
    discount_slot,
)

_SCHEMES = {1: seal.scheme_type.bfv, 2: seal.scheme_type.ckks, 3: seal.scheme_type.bgv}


class Cryptosystem:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self._degree, self._scale = parameters.degree, parameters.scale
        self._is_ckks = not parameters.plain_modulus
        settings = seal.EncryptionParameters(_SCHEMES[parameters.scheme])
        settings.set_poly_modulus_degree(self._degree)
        settings.set_coeff_modulus([seal.Modulus(prime) for prime in parameters.primes])
        if not self._is_ckks:
            settings.set_plain_modulus(seal.Modulus(parameters.plain_modulus))
        # SEAL refuses parameters that its table puts under 128 bits.
        self.context: Any = seal.SEALContext(settings, True, seal.sec_level_type.tc128)
        self._evaluator: Any = seal.Evaluator(self.context)
        self._encoder: Any = (seal.CKKSEncoder if self._is_ckks else seal.BatchEncoder)(
            self.context
        )

    def encryptor(self, key: bytes) -> Any:
        self.parameters.check_public_key(key)
        return seal.Encryptor(self.context, self.context.from_public_str(key))

    def encrypt(self, encryptor: Any, slots: Sequence[int]) -> bytes:
        return bytes(encryptor.encrypt(self._encode(slots, self._scale)).to_string())

    def encrypt_percentage(self, encryptor: Any, percent: int) -> bytes:
        """A factor that takes each price to `percent` of itself, in hundredths."""
        slots = [100 if at % SLOTS else percent for at in range(discount_slot(MAX_ITINERARIES) + 1)]
        factor = encryptor.encrypt(self._encode(slots, PERCENT_SCALE))
        # It travels with a fresh ciphertext's scale, and gets its own back before the product.
        factor.scale(self._scale)
        return bytes(factor.to_string())

    def encrypt_constant(self, encryptor: Any, value: int) -> bytes:
        """The value in every slot. Its plaintext is exact even for CKKS, and so adds no noise."""
        if not self._is_ckks:
            return self.encrypt(encryptor, [value] * self._degree)
        return bytes(encryptor.encrypt(self._encoder.encode(float(value), self._scale)).to_string())

    def add(self, ciphertexts: Sequence[bytes]) -> bytes:
        return bytes(self._sum(ciphertexts).to_string())

    def multiply(self, ciphertexts: Sequence[bytes], percentage: bytes, key: bytes) -> bytes:
        """Their sum times the percentage, relinearised with `key` and switched down to one
        prime."""
        self.parameters.check_relinearisation_key(key)
        total, factor, evaluator = self._sum(ciphertexts), self._load(percentage), self._evaluator
        with _refusals():
            if self._is_ckks:
                factor.scale(PERCENT_SCALE)
            evaluator.multiply_inplace(total, factor)
            evaluator.relinearize_inplace(total, self.context.from_relin_str(key))
            drop = evaluator.rescale_to_next if self._is_ckks else evaluator.mod_switch_to_next
            return bytes(drop(total).to_string())

    def decrypt_constant(self, key: bytes, result: bytes) -> int:
        """The value in every slot. For CKKS their mean is far more exact than any one of them."""
        self.parameters.check_result(result)
        with _refusals():
            decryptor = seal.Decryptor(self.context, self.context.from_secret_str(key))
            plaintext = decryptor.decrypt(self.context.from_cipher_str(result))
            decode = self._encoder.decode if self._is_ckks else self._encoder.decode_uint64
            slots = np.asarray(decode(plaintext), dtype=np.float64)
        if np.ptp(slots) > (1_000 if self._is_ckks else 0):
            raise ProtocolError("the sum does not decrypt")
        return round(float(slots.mean()))

    def _encode(self, slots: Sequence[int], scale: float) -> Any:
        if self._is_ckks:
            return self._encoder.encode(np.array(slots, np.float64), scale)
        return self._encoder.encode(np.array(slots, np.uint64))

    def _load(self, ciphertext: bytes) -> Any:
        self.parameters.check_fresh(ciphertext)
        return self.context.from_cipher_str(ciphertext)

    def _sum(self, ciphertexts: Sequence[bytes]) -> Any:
        loaded = [self._load(ciphertext) for ciphertext in ciphertexts]
        with _refusals():
            return self._evaluator.add_many(loaded)


@functools.cache
def cryptosystem(name: str) -> Cryptosystem:
    return Cryptosystem(Parameters(name))


@contextmanager
def _refusals() -> Iterator[None]:
    """SEAL also refuses a well-formed ciphertext that would hide nothing."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise ProtocolError(f"SEAL refused the ciphertext: {error}") from None
