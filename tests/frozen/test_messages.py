"""What version 1's edge nodes and pods say, as they meet later ones during and after an upgrade."""

import json
from pathlib import Path

import msgspec
import pytest
from veilway_core.statistics import digest
from veilway_platform.distributed.records import Envelope, decode_reply, encode_reply
from veilway_platform.jobs import Device, Job, Step

from tests.frozen.messages import ENVELOPES, PACKED, REPLIES, TERMS

FROZEN = {
    name: bytes.fromhex(text)
    for name, text in json.loads(Path(__file__).with_name("v1-messages.json").read_text()).items()
}


def as_seen_by(old, new):
    """`new` without the fields that `old` lacks, which its reader skips."""
    if isinstance(old, dict):
        return {name: as_seen_by(old[name], new[name]) for name in old}
    if isinstance(old, list):
        return [as_seen_by(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("name", PACKED)
def test_tasks_answers_and_plans_are_read_both_ways(name):
    kind, message = PACKED[name]
    assert msgspec.msgpack.decode(FROZEN[name], type=kind) == message
    old, new = map(msgspec.msgpack.decode, (FROZEN[name], msgspec.msgpack.encode(message)))
    assert as_seen_by(old, new) == old


@pytest.mark.parametrize("name", ENVELOPES)
def test_kafkas_envelope_is_the_same(name):
    assert ENVELOPES[name].encode() == FROZEN[name]
    assert Envelope.decode(FROZEN[name]) == ENVELOPES[name]


@pytest.mark.parametrize("name", REPLIES)
def test_a_stored_reply_is_the_same(name):
    assert encode_reply(REPLIES[name]) == FROZEN[name]
    assert encode_reply(decode_reply(FROZEN[name])) == FROZEN[name]


def test_the_hashes_that_two_versions_compare_are_the_same():
    job = Job.create(Device("acme", "device"), Step("locate", "open", 0), "hall", b"body", "key")
    assert (bytes.fromhex(job.id), job.digest) == (FROZEN["job id"], FROZEN["job digest"])
    assert digest(TERMS) == FROZEN["round digest"]
