"""The commands that run a platform's processes."""

import gc
import signal
from contextlib import nullcontext
from pathlib import Path

import click
from veilway_files import InputError
from veilway_platform.jobs import Lane

from veilway_cli.api import data_dir_option, settings_for
from veilway_cli.terminal import say


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@data_dir_option
def serve(host: str, port: int, data_dir: Path | None) -> None:
    """Run the gateway, and with no servers set, the whole embedded platform."""
    import structlog
    from prometheus_client import REGISTRY
    from veilway_gateway.server import create_server, listen
    from veilway_platform.metrics import LagCollector
    from veilway_platform.process import start_process
    from veilway_workers.embedded import embedded_workers

    platform = start_process(settings_for(data_dir), "gateway")
    try:
        listener, url = listen(host, port)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    REGISTRY.register(LagCollector(platform.queue))
    server, distributed = create_server(platform), platform.settings.distributed
    # Uvicorn drains on these signals and then raises them again, which must not skip our own drain.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    structlog.get_logger().info("listening", url=url, distributed=distributed)
    if platform.settings.console:
        say(f"The console is at {url}/console/ and takes a key from `veilway key create NAME`.")
    gc.freeze()  # What is loaded by now lasts, so no collection need pause a request to look at it.
    with nullcontext() if distributed else embedded_workers(platform):
        server.run([listener])
    platform.store.database.close()


@click.command()
@click.argument("role", type=click.Choice([*(lane.value for lane in Lane), "refill", "schedule"]))
def worker(role: str) -> None:
    """Run one worker of the distributed platform.

    `quick`, `slow` and `prepare` consume their Kafka topics. `refill` is the Celery worker that
    fills stacks and prunes the ledger, and `schedule` is its timer.
    """
    from veilway_platform.process import start_process
    from veilway_workers.features import load_features

    settings = settings_for(None)
    if not settings.distributed:
        raise InputError(
            "a worker needs VEILWAY_KAFKA_SERVERS and the other servers' settings; "
            "`veilway serve` runs the embedded platform's workers itself"
        )
    platform = start_process(settings, role)
    if role == "refill":
        from veilway_workers.celery import run_refiller

        run_refiller(platform, load_features())
    elif role == "schedule":
        from veilway_workers.celery import run_scheduler

        run_scheduler(platform)
    else:
        from veilway_workers.pool import run_worker

        run_worker(platform, load_features(), Lane(role))


@click.command()
@data_dir_option
@click.option("--wait", default=0, metavar="SECONDS", help="Keep trying while a server is down.")
def migrate(data_dir: Path | None, wait: int) -> None:
    """Create or upgrade the database's tables and Kafka's topics."""
    from veilway_platform import assembly
    from veilway_runtime.logs import configure_logs

    configure_logs("WARNING")
    assembly.migrate_when_up(assembly.open_platform(settings_for(data_dir)), wait)
    say("The platform is up to date.")
