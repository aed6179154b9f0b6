"""Runs under OpenFHE's own Python: one operation, from JSON on standard input to JSON on output."""

import base64
import functools
import hashlib
import json
import resource
import struct
import sys
import time
from typing import Any

import openfhe as fhe

_PLAIN_MODULUS = 1_099_511_922_689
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


def _common_key(context: Any, name: str) -> Any:
    """A key whose uniform half is a hash of the round. Whoever chose that half could read
    the shares."""
    document = json.loads(fhe.Serialize(context.KeyGen().publicKey, fhe.JSON))
    for index, tower in enumerate(document["value0"]["ptr_wrapper"]["data"]["h"][1]["v"]):
        residues = tower["v"]["ptr_wrapper"]["data"]
        stream = hashlib.shake_256(f"veilway statistics 1 {name} {index}".encode())
        pairs = struct.iter_unpack("<QQ", stream.digest(16 * len(residues["v"])))
        residues["v"] = [(high << 64 | low) % residues["m"]["v"] for low, high in pairs]
    return fhe.DeserializePublicKeyString(json.dumps(document), fhe.JSON)


def _ciphertexts(objects: list[bytes]) -> list[Any]:
    return [fhe.DeserializeCiphertextString(one, fhe.BINARY) for one in objects]


def _run(
    operation: str, name: str, objects: list[bytes], values: list[int]
) -> tuple[list[Any], list[int]]:
    context = _context()
    if operation == "share":  # Gives a public share and its secret.
        pair = context.MultipartyKeyGen(_common_key(context, name), False, True)
        return [pair.publicKey, pair.secretKey], []
    if operation == "encrypt":  # Takes every public share, the caller's own first.
        shares = [fhe.DeserializePublicKeyString(one, fhe.BINARY) for one in objects]
        joint = functools.reduce(lambda a, b: context.MultiAddPubKeys(a, b, name), shares)
        return [context.Encrypt(joint, context.MakePackedPlaintext(values))], []
    if operation in ("lead", "follow"):  # Takes a secret share, and every ciphertext.
        secret = fhe.DeserializePrivateKeyString(objects[0], fhe.BINARY)
        total = functools.reduce(context.EvalAdd, _ciphertexts(objects[1:]))
        is_lead = operation == "lead"
        decrypt = context.MultipartyDecryptLead if is_lead else context.MultipartyDecryptMain
        return decrypt([total], secret), []
    return [], context.MultipartyDecryptFusion(_ciphertexts(objects)).GetPackedValue()


def _main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    given = json.load(sys.stdin)
    objects = [base64.b64decode(one) for one in given["objects"]]
    made, values = _run(sys.argv[1], sys.argv[2], objects, given["values"])
    encoded = [base64.b64encode(fhe.Serialize(one, fhe.BINARY)).decode() for one in made]
    json.dump(
        {"objects": encoded, "values": values, "cpu_seconds": time.process_time()}, sys.stdout
    )


if __name__ == "__main__":
    _main()
