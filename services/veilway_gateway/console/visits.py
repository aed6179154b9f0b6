"""Who is visiting. Every route asks here, but for sign-in."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData
from veilway_platform.actors import acting_as
from veilway_platform.documents import Name, Scope
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.bundle import Store
from veilway_platform.store.visits import Notice

from veilway_gateway.access import Caller, caller_with, for_tenant, platform_of, require_admin
from veilway_gateway.console.forgery import (
    TOKEN_FIELD,
    require_own_origin,
    require_token,
    token_for,
)
from veilway_gateway.console.forms import read_form
from veilway_gateway.console.navigation import Entry, menu_for
from veilway_gateway.console.rendering import ROOT, render

COOKIE = "veilway_visit"

_FORM_BYTES = 64_000

_NAME = TypeAdapter[str | None](Name | None)


@dataclass(frozen=True)
class Visit:
    """One request of a browser that is signed in."""

    request: Request
    caller: Caller
    id: bytes
    token: str
    notice: Notice | None
    form: FormData = field(default_factory=FormData)

    @property
    def store(self) -> Store:
        return platform_of(self.request).store

    @property
    def tenant(self) -> str:
        assert self.caller.tenant, "only a tenant's pages have one"
        return self.caller.tenant

    @property
    def base(self) -> str:
        """What the addresses of this tenant's pages start with, or else the platform's."""
        return f"{ROOT}/tenants/{self.tenant}" if self.caller.tenant else ROOT

    @property
    def menu(self) -> dict[str, list[Entry]]:
        return menu_for(self.caller)

    def page(self, template: str, /, **values: object) -> Response:
        if self.notice:
            with suppress(ProblemError):  # A database that takes no writes can still be read.
                self.store.visits.set_notice(self.id, None)
        return render(template, visit=self, notice=self.notice, **values)

    def done(
        self, path: str, headline: str, lines: Sequence[str] = (), warnings: Sequence[str] = ()
    ) -> Response:
        """Ends an action: goes to a page below `base`, which says what was done."""
        notice = Notice(headline=headline, lines=[*lines], warnings=[*warnings])
        self.store.visits.set_notice(self.id, notice)
        return RedirectResponse(f"{self.base}/{path}", 303)

    @asynccontextmanager
    async def reading_form(self, limit: int, max_files: int = 0) -> AsyncIterator[FormData]:
        """Refuses a forged one."""
        require_own_origin(self.request)
        form = await read_form(self.request, limit, max_files)
        try:
            require_token(form.get(TOKEN_FIELD), self.token)
            yield form
        finally:
            await form.close()


def _find(request: Request) -> Visit:
    secret = request.cookies.get(COOKIE, "")
    stored = platform_of(request).store.visits.find(secret)
    caller = caller_with(request, stored.key)
    # A refusal shows this visit's menu.
    request.state.visit = own = Visit(request, caller, stored.id, token_for(secret), stored.notice)
    try:
        tenant = _NAME.validate_python(request.path_params.get("tenant"))
    except ValidationError:
        raise ProblemError(Code.NOT_FOUND) from None
    request.state.visit = visit = replace(own, caller=for_tenant(request, caller, tenant))
    return visit


def visiting(*scopes: Scope, as_admin: bool = False, uploads: bool = False) -> Any:
    """A dependency that gives the visit, if its key has all of `scopes`, with any form checked.

    A route that `uploads` reads its own form, by `Visit.reading_form`.
    """

    async def visit(found: Annotated[Visit, Depends(_find)]) -> AsyncIterator[Visit]:
        found.caller.require(*scopes)
        if as_admin:
            require_admin(found.caller)
        with acting_as(found.caller.actor):
            if found.request.method == "GET" or uploads:
                yield found
            else:
                async with found.reading_form(_FORM_BYTES) as form:
                    yield replace(found, form=form)

    return Depends(visit)
