"""A platform or a network that alters what a device receives."""

import httpx

from infra.stack.process import DEADLINE_SECONDS


class Meddler(httpx.HTTPTransport):
    """`meddle` gets each request and its response, and gives the response to pass on."""

    def __init__(self, meddle):
        super().__init__()
        self._meddle = meddle

    def handle_request(self, request):
        response = super().handle_request(request)
        response.read()
        passed_on = self._meddle(request, response)
        if kind := response.headers.get("Content-Type"):
            passed_on.headers.setdefault("Content-Type", kind)
        return passed_on


def meddled(operator, meddle):
    """Options for a client."""
    return {
        "http": operator.enter_context(
            httpx.Client(transport=Meddler(meddle), timeout=DEADLINE_SECONDS)
        )
    }


def weighed(operator, sizes):
    """Options for a client that adds the bytes of each exchange to `sizes`, with its headers."""

    def weigh(request, response):
        lines = [f"{request.method} {request.url.raw_path.decode()} HTTP/1.1", "HTTP/1.1 200 OK"]
        headers = [*request.headers.multi_items(), *response.headers.multi_items()]
        lines += [*(f"{name}: {value}" for name, value in headers), "", ""]
        sizes.append(sum(len(line) + 2 for line in lines) + len(request.content + response.content))
        return response

    return meddled(operator, weigh)


def relisted(operator, **changes):
    """Options for a client to which the platform lists these providers with other fields."""

    def meddle(request, response):
        if request.url.path != "/v1/catalogue":
            return response
        listing = response.json()
        listing["providers"] = [one | changes.get(one["name"], {}) for one in listing["providers"]]
        return httpx.Response(200, json=listing)

    return meddled(operator, meddle)
