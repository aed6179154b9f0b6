"""What an app has to handle. No message holds a scan, a position or a secret."""


class VeilwayError(Exception):
    """The base of every error here."""


class InvalidInputError(VeilwayError, ValueError):
    """An argument is outside its limits."""


class NothingHeardError(VeilwayError):
    """No access point in the scan is on the venue's map."""


class StockRequiredError(VeilwayError):
    """The venue is too large for a fix with no stock."""


class AuthenticationError(VeilwayError):
    """The platform did not accept the token, even a fresh one."""


class NotFoundError(VeilwayError):
    """The operator has no such venue."""


class QuotaError(VeilwayError):
    """A ration is used up, and is renewed in `retry_after` seconds."""

    def __init__(self, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnavailableError(VeilwayError):
    """Retries ran out. The same call may well work later."""


class PlatformError(VeilwayError):
    """The platform refused, or made no sense, and retrying will not help."""


class StateError(VeilwayError):
    """The state directory cannot be used."""
