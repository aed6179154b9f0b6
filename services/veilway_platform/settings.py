"""Settings, from `VEILWAY_*` environment variables."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict
from veilway_core import bignum_backend

from veilway_platform.documents import NAME_PATTERN
from veilway_platform.problems import SettingsError
from veilway_platform.redis_address import check_redis_url

_PREFIX = "VEILWAY_"

Secret = Annotated[SecretStr, Field(min_length=32)]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]
QuotaLimit = Annotated[int, Field(ge=0, le=10**9)]
_UPPER = BeforeValidator(str.upper)


class Settings(BaseSettings):
    """Each field is described in `docs/operations.md`."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("veilway-data")
    master_key: Secret | None = None
    admin_key: Secret | None = None
    first_tenant: str = Field("default", pattern=NAME_PATTERN)
    first_key: SecretStr | None = None

    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    kafka_servers: str | None = None
    namespace: str = Field("veilway", pattern=r"^[a-z0-9-]{1,40}$")

    kafka_protocol: Annotated[Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _UPPER] = (
        "PLAINTEXT"
    )
    kafka_mechanism: Annotated[Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], _UPPER] = (
        "SCRAM-SHA-512"
    )
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_ca_file: FilePath | None = None
    kafka_certificate_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_partitions: int = Field(12, ge=1, le=1000)
    kafka_replicas: int | None = Field(None, ge=1, le=15)
    kafka_topic_config: str = Field("", max_length=2_000)
    kafka_session_seconds: int = Field(10, ge=6, le=300)

    quick_backlog: int = Field(50, ge=1)
    slow_backlog: int = Field(20, ge=1)
    prepare_backlog: int = Field(50, ge=1)
    jobs_per_device: int = Field(4, ge=1, le=1000)
    reply_wait_seconds: float = Field(10, ge=0.05, le=25)
    keep_alive_seconds: int = Field(75, ge=1, le=86_400)
    provider_seconds: float = Field(5, ge=0.1, le=15)

    fixes_per_device: QuotaLimit = 2_000
    fixes_per_venue: QuotaLimit = 1_000_000
    batches_per_device: QuotaLimit = 100
    links_per_device: QuotaLimit = 20
    quotes_per_device: QuotaLimit = 500
    sessions_per_device: QuotaLimit = 200
    sessions_per_pair: QuotaLimit = 20
    stock_days: int = Field(14, ge=1, le=365)

    stack_low: int = Field(1, ge=0, le=16)
    stack_high: int = Field(2, ge=0, le=16)
    stack_hours: int = Field(24, ge=1, le=24 * 30)

    price_per_core_hour: Price = 0.0625
    price_per_gigabyte: Price = 0.09

    console: bool = True
    console_import_megabytes: int = Field(2_048, ge=256, le=1_000_000)

    metrics_port: int | None = Field(None, ge=1, le=65535)
    metrics_host: str = "127.0.0.1"
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], _UPPER] = "INFO"

    @property
    def distributed(self) -> bool:
        return self.kafka_servers is not None

    @property
    def topic_config(self) -> dict[str, str]:
        """What to set on Kafka's topics. An empty value leaves a setting to the broker."""
        return _parse_topic_config(self.kafka_topic_config)

    @field_validator("kafka_topic_config")
    @classmethod
    def _is_topic_config(cls, text: str) -> str:
        _parse_topic_config(text)
        return text

    @field_validator("first_key")
    @classmethod
    def _is_operator_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"vwo_[0-9a-f]{64}", key.get_secret_value()):
            raise ValueError("must be vwo_ and 64 hexadecimal digits")
        return key

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        return _with_scheme(url, "postgresql://", "postgres://", "postgresql+psycopg://")

    @field_validator("redis_url")
    @classmethod
    def _is_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            check_redis_url(url.get_secret_value())
        return url

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.database_url or self.redis_url or self.kafka_servers:
            servers = ("database_url", "redis_url", "kafka_servers", "master_key")
            self._require("the distributed platform", *servers)
        if self.kafka_protocol.startswith("SASL"):
            self._require("SASL", "kafka_username", "kafka_password")
        if self.kafka_certificate_file or self.kafka_key_file:
            self._require("a client certificate", "kafka_certificate_file", "kafka_key_file")
        if self.stack_low > self.stack_high:
            raise ValueError("VEILWAY_STACK_LOW must not be above VEILWAY_STACK_HIGH")
        return self

    def _require(self, purpose: str, *fields: str) -> None:
        if missing := [_variable(field) for field in fields if getattr(self, field) is None]:
            raise ValueError(f"{purpose} also needs {' and '.join(missing)}")


def load_settings(**overrides: Any) -> Settings:
    """The environment's settings. An error names the variable, and never quotes a secret."""
    known = [field.upper() for field in Settings.model_fields]
    for variable in os.environ:
        # Kubernetes sets other variables with our prefix, so only near misses are refused.
        name = variable.removeprefix(_PREFIX)
        if name != variable and name not in known:
            for meant in difflib.get_close_matches(name, known, n=1, cutoff=0.88):
                raise SettingsError(f"{variable} is not a setting: did you mean {_PREFIX}{meant}?")
    _check_bignum()
    try:
        return Settings(**overrides)
    except ValidationError as error:
        faults = (
            [*(_variable(str(field)) for field in fault["loc"]), fault["msg"]]
            for fault in error.errors()
        )
        message = "; ".join(": ".join(fault) for fault in faults)
        raise SettingsError(message.replace("Value error, ", "")) from None


def _check_bignum() -> None:
    """The core reads `VEILWAY_BIGNUM` itself, and would otherwise fail in the middle of a job."""
    try:
        bignum_backend()
    except ValueError as error:
        raise SettingsError(str(error)) from None


def _parse_topic_config(text: str) -> dict[str, str]:
    pairs = text.replace(",", " ").split()
    if not all(re.fullmatch(r"[\w.-]+=[^=]*", pair) for pair in pairs):
        raise ValueError("must be name=value pairs, such as segment.ms=,retention.ms=86400000")
    return dict(pair.split("=") for pair in pairs)


def _variable(field: str) -> str:
    return _PREFIX + field.upper()


def _with_scheme(url: SecretStr | None, *schemes: str) -> SecretStr | None:
    if url and not url.get_secret_value().startswith(schemes):
        raise ValueError(f"must start with {' or '.join(schemes[:2])}")
    return url
