"""Runs under OpenFHE's own Python: one operation, from JSON on standard input to JSON on output."""

import base64
import functools
import hashlib
import itertools
import json
import resource
import struct
import sys
import time
from collections.abc import Iterator
from typing import Any

import openfhe as fhe

_PLAIN_MODULUS = 1_099_511_922_689
_TOWERS = 4
_MAX_MEMORY = 2_000_000_000


def _context() -> Any:
    parameters = fhe.CCParamsBFVRNS()
    parameters.SetSecurityLevel(fhe.HEStd_128_classic)
    parameters.SetPlaintextModulus(_PLAIN_MODULUS)
    parameters.SetMultiplicativeDepth(0)
    parameters.SetMultipartyMode(fhe.NOISE_FLOODING_MULTIPARTY)
    context = fhe.GenCryptoContext(parameters)
    for feature in (fhe.PKE, fhe.LEVELEDSHE, fhe.MULTIPARTY):
        context.Enable(feature)
    return context


def _key_share(context: Any, name: str) -> Any:
    """A pair of keys whose uniform half is a hash of the round. Whoever chose that half could
    read the shares."""
    document = json.loads(fhe.Serialize(context.KeyGen().publicKey, fhe.JSON))
    for index, tower in enumerate(document["value0"]["ptr_wrapper"]["data"]["h"][1]["v"]):
        residues = tower["v"]["ptr_wrapper"]["data"]
        stream = hashlib.shake_256(f"veilway statistics 1 {name} {index}".encode())
        pairs = struct.iter_unpack("<QQ", stream.digest(16 * len(residues["v"])))
        residues["v"] = [(high << 64 | low) % residues["m"]["v"] for low, high in pairs]
    common = fhe.DeserializePublicKeyString(json.dumps(document), fhe.JSON)
    return context.MultipartyKeyGen(common, False, True)


def _towers(node: Any) -> Iterator[tuple[list[int], int]]:
    """The residues and the modulus of each tower in an object's JSON, in their order."""
    if isinstance(node, dict) and isinstance(node.get("m"), dict) and "v" in node["m"]:
        yield node["v"], node["m"]["v"]
    elif isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _towers(inner)


class _Form:
    """An object of our own, in which a peer may fill in the residues of some polynomials.

    OpenFHE computes with the moduli, sizes and modes that an object brings along. With moduli of 1,
    a peer would switch off our noise. So it reads only what this form gives.
    """

    def __init__(self, own: Any, polynomials: int) -> None:
        self._bytes = _bytes(own)
        tag = own.GetKeyTag().encode()
        start = self._bytes.index(tag)
        self._tag = slice(start, start + len(tag))
        self._fields: list[tuple[slice, int]] = []
        towers = _towers(json.loads(fhe.Serialize(own, fhe.JSON)))
        for residues, modulus in itertools.islice(towers, polynomials * _TOWERS):
            words = struct.pack(f"<{len(residues)}Q", *residues)
            start = self._bytes.index(words)
            self._fields.append((slice(start, start + len(words)), modulus))

    def fill_each(self, sent: list[bytes]) -> list[bytes]:
        """Raises ValueError if one differs in more than reduced residues and the key's tag."""
        return [self._fill(one) for one in sent]

    def _fill(self, sent: bytes) -> bytes:
        filled = bytearray(self._bytes)
        for field, modulus in self._fields:
            if max(memoryview(sent[field]).cast("Q")) >= modulus:
                raise ValueError("a residue is not reduced")
            filled[field] = sent[field]
        tag = self._tag
        if sent[: tag.start] + filled[tag] + sent[tag.stop :] != filled:
            raise ValueError("the object has other parameters")
        return bytes(filled)


def _encrypt(context: Any, name: str, shares: list[bytes], values: list[int]) -> Any:
    keys = [fhe.DeserializePublicKeyString(one, fhe.BINARY) for one in shares]
    joint = functools.reduce(lambda a, b: context.MultiAddPubKeys(a, b, name), keys)
    reduced = [value % _PLAIN_MODULUS for value in values]
    return context.Encrypt(joint, context.MakePackedPlaintext(reduced))


def _decrypt(context: Any, secret: bytes, ciphertexts: list[bytes], *, is_lead: bool) -> Any:
    total = functools.reduce(context.EvalAdd, _ciphertexts(ciphertexts))
    decrypt = context.MultipartyDecryptLead if is_lead else context.MultipartyDecryptMain
    return decrypt([total], fhe.DeserializePrivateKeyString(secret, fhe.BINARY))[0]


def _ciphertexts(objects: list[bytes]) -> list[Any]:
    return [fhe.DeserializeCiphertextString(one, fhe.BINARY) for one in objects]


def _bytes(made: Any) -> bytes:
    return bytes(fhe.Serialize(made, fhe.BINARY))


def _run(
    operation: str, name: str, objects: list[bytes], values: list[int]
) -> tuple[list[Any], list[int]]:
    """An object's bytes show how it was made, so each form comes from a rehearsal of the round."""
    context = _context()
    pair = _key_share(context, name)
    if operation == "share":  # Gives a public share and its secret.
        return [pair.publicKey, pair.secretKey], []
    if operation == "encrypt":  # Takes every public share. Their uniform half must be the round's.
        shares = _Form(pair.publicKey, polynomials=1).fill_each(objects)
        return [_encrypt(context, name, shares, values)], []

    ciphertext = _encrypt(context, name, [_bytes(pair.publicKey)] * 2, [0])
    if operation in ("lead", "follow"):  # Takes the caller's secret share, and every ciphertext.
        ciphertexts = _Form(ciphertext, polynomials=2).fill_each(objects[1:])
        return [_decrypt(context, objects[0], ciphertexts, is_lead=operation == "lead")], []

    # Takes every partial decryption.
    partial = _decrypt(context, _bytes(pair.secretKey), [_bytes(ciphertext)] * 2, is_lead=True)
    partials = _Form(partial, polynomials=1).fill_each(objects)
    return [], context.MultipartyDecryptFusion(_ciphertexts(partials)).GetPackedValue()


def _main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    given = json.load(sys.stdin)
    objects = [base64.b64decode(one) for one in given["objects"]]
    made, values = _run(sys.argv[1], sys.argv[2], objects, given["values"])
    encoded = [base64.b64encode(_bytes(one)).decode() for one in made]
    json.dump(
        {"objects": encoded, "values": values, "cpu_seconds": time.process_time()}, sys.stdout
    )


if __name__ == "__main__":
    _main()
