"""The contract of the relay, in memory and on Redis."""

import asyncio

from veilway_platform.relay import MAX_WAITING


def test_each_message_goes_to_one_taker_in_order_and_a_mailbox_is_bounded(open_own_platform):
    async def check(relay):
        async with relay.connected():
            takers = [asyncio.create_task(relay.take("box", 3)) for _ in range(3)]
            await asyncio.sleep(0.1)
            for message in (b"a", b"b"):
                await relay.put("box", message, 5)
            assert sorted(await asyncio.gather(*takers), key=str) == [None, b"a", b"b"]

            for number in range(MAX_WAITING + 1):
                await relay.put("full", b"%d" % number, 3)
            assert [await relay.take("full", 0) for _ in range(2)] == [b"1", b"2"]
            assert await relay.take("box", 3.1) is None
            assert await relay.take("full", 0) is None

    asyncio.run(check(open_own_platform().relay))


def test_a_post_is_read_again_and_again_until_a_later_one_replaces_it(open_own_platform):
    async def check(relay):
        async with relay.connected():
            early = asyncio.create_task(relay.read("board", 1, 5))
            await asyncio.sleep(0.1)
            await relay.post("board", 1, b"a", 3)
            assert [await early, await relay.read("board", 1, 0)] == [b"a", b"a"]
            await relay.post("board", 3, b"b", 3)
            await relay.post("board", 1, b"late", 3)
            assert [await relay.read("board", number, 0) for number in (1, 3)] == [None, b"b"]
            assert await relay.read("board", 5, 3.1) is None
            assert await relay.read("board", 3, 0) is None

    asyncio.run(check(open_own_platform().relay))
