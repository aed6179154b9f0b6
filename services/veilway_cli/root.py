"""The top-level commands, and how their failures are shown."""

from typing import Any

import click
from veilway import VeilwayError
from veilway_platform.problems import ProblemError
from veilway_platform.settings import SettingsError

from veilway_cli import access, demo, serve, usage
from veilway_cli.face.commands import face
from veilway_cli.locate.commands import venue


class _Root(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (SettingsError, ProblemError, VeilwayError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="veilway")
def cli() -> None:
    """Serve an app's users without seeing their data."""


for _command in (
    demo.demo,
    serve.serve,
    serve.worker,
    serve.migrate,
    access.tenant,
    access.key,
    access.device,
    access.epoch,
    usage.usage,
    venue,
    face,
):
    cli.add_command(_command)
