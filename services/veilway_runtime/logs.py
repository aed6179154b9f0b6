"""One JSON object per line, on standard error, for our logs and our libraries'."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, Processor


def configure_logs(level: str) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _describe_exception,
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*shared, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=shared)
    )
    # Below this level, libraries log the values that pass through them.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def _describe_exception(_logger: object, _method: str, event: EventDict) -> EventDict:
    """Keeps an exception's type and frames. Its message may quote a user's data."""
    info = event.pop("exc_info", None)
    error = info[1] if isinstance(info, tuple) else sys.exception() if info is True else info
    if isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)
        event["exception"] = type(error).__name__
        event["frames"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
    return event
