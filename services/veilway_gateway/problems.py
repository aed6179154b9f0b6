"""Every error as an RFC 9457 problem document."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from veilway_platform.problems import Code, ProblemError

_MEDIA_TYPE = "application/problem+json"
_FAULTS_SHOWN = 3
_FRAMEWORK_CODES = {404: Code.NOT_FOUND, 405: Code.WRONG_METHOD, 413: Code.TOO_LARGE}


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    code: str = Field(json_schema_extra={"enum": [code.value for code in Code]})


RESPONSE = {
    "description": "A problem document (RFC 9457)",
    "content": {_MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


def respond(error: ProblemError) -> JSONResponse:
    code = error.code
    headers = {} if error.retry_after is None else {"Retry-After": str(error.retry_after)}
    if code is Code.UNAUTHENTICATED:
        # RFC 6750 wants a parameter, and without one Swift's URLSession crashes on Linux.
        headers["WWW-Authenticate"] = 'Bearer realm="veilway"'
    problem = Problem(
        type=f"urn:veilway:problem:{code}",
        title=code.summary,
        status=code.status,
        detail=error.detail,
        code=code,
    )
    return JSONResponse(problem.model_dump(), code.status, headers, _MEDIA_TYPE)


def invalid(error: ValidationError | RequestValidationError) -> ProblemError:
    """Names the first few faults by their place. The values themselves are left out."""
    faults = (
        f"{'.'.join(str(part)[:64] for part in fault['loc']) or 'body'}: {fault['msg']}"
        for fault in error.errors()[:_FAULTS_SHOWN]
    )
    detail = "; ".join(faults).replace("Value error, ", "")
    return ProblemError(Code.INVALID, detail.encode(errors="replace").decode())


def from_framework(error: HTTPException) -> ProblemError:
    return ProblemError(_FRAMEWORK_CODES.get(error.status_code, Code.INVALID), error.detail)


def install(app: FastAPI) -> None:
    @app.exception_handler(ProblemError)
    async def refuse(_request: Request, error: ProblemError) -> JSONResponse:
        return respond(error)

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        return respond(invalid(error))

    @app.exception_handler(HTTPException)
    async def refuse_early(_request: Request, error: HTTPException) -> JSONResponse:
        response = respond(from_framework(error))
        response.headers.update(error.headers or {})
        return response
