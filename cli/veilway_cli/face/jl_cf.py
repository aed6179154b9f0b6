"""A device that enrols by JL-CF whatever the policy, so that trying it changes nobody else's."""

import httpx


def decline_ot(request: httpx.Request) -> None:
    """A request hook. The platform offers OT only to a device that asks, as release 1's do not."""
    if "/face/models/" in request.url.path:
        request.url = request.url.copy_remove_param("to")
