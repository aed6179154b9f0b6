"""The contract of the relay, in memory and on Redis."""

import asyncio

from veilway_platform.relay import MAX_WAITING

from infra.stack.process import DEADLINE_SECONDS, wait_until


async def start_waiting(relay, look, calls):
    """Tasks for `calls`, once each has used the relay's method `look` and found nothing."""
    honest_look, empty_handed = getattr(relay, look), set()

    async def watched_look(*arguments):
        if (message := await honest_look(*arguments)) is None:
            empty_handed.add(asyncio.current_task())
        return message

    setattr(relay, look, watched_look)
    tasks = [asyncio.create_task(call) for call in calls]
    await asyncio.to_thread(wait_until, lambda: empty_handed.issuperset(tasks), "them to wait")
    return tasks


def test_each_message_goes_to_one_taker_in_order_and_a_mailbox_is_bounded(open_own_platform):
    async def check(relay):
        async with relay.connected():
            calls = [relay.take("box", DEADLINE_SECONDS) for _ in range(3)]
            takers = asyncio.as_completed(await start_waiting(relay, "_pop", calls))
            for message in (b"a", b"b"):
                await relay.put("box", message, DEADLINE_SECONDS)
            assert {await next(takers), await next(takers)} == {b"a", b"b"}
            await relay.put("box", b"c", DEADLINE_SECONDS)
            assert await next(takers) == b"c"

            for number in range(MAX_WAITING + 1):
                await relay.put("full", b"%d" % number, DEADLINE_SECONDS)
            assert [await relay.take("full", 0) for _ in range(2)] == [b"1", b"2"]

            # The last message's lifetime is the mailbox's, and a longer wait outlasts it.
            await relay.put("full", b"last", 1)
            assert await relay.take("box", 1.1) is None
            assert await relay.take("full", 0) is None

    asyncio.run(check(open_own_platform().relay))


def test_a_post_is_read_again_and_again_until_a_later_one_replaces_it(open_own_platform):
    async def check(relay):
        async with relay.connected():
            [early] = await start_waiting(relay, "_get", [relay.read("board", 1, DEADLINE_SECONDS)])
            await relay.post("board", 1, b"a", DEADLINE_SECONDS)
            assert [await early, await relay.read("board", 1, 0)] == [b"a", b"a"]
            await relay.post("board", 3, b"b", DEADLINE_SECONDS)
            await relay.post("board", 1, b"late", DEADLINE_SECONDS)
            assert [await relay.read("board", number, 0) for number in (1, 3)] == [None, b"b"]

            # A repeat sets the lifetime anew, and a longer wait outlasts it.
            await relay.post("board", 3, b"b", 1)
            assert await relay.read("board", 5, 1.1) is None
            assert await relay.read("board", 3, 0) is None

    asyncio.run(check(open_own_platform().relay))
