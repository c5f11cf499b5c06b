"""Finding a subcommand, and ending its failures with one clear line."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

import click

from governance.errors import Refusal
from memory_admin import commands

if TYPE_CHECKING:
    from governance.access.principals import Principal


class _Commands(click.Group):
    def _modules(self) -> dict[str, str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return {name.rstrip("_").replace("_", "-"): name for name in names}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        return import_module(f"{commands.__name__}.{module}").command if module else None


@click.group(cls=_Commands)
@click.version_option(package_name="memory-admin")
def memory_admin() -> None:
    """Governs what AI agents remember."""


def run_command() -> None:
    try:
        status = memory_admin(prog_name="memory-admin", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        raise SystemExit(2) from None
    except click.ClickException as error:
        click.echo(f"Error: {error.format_message()}", err=True)
        raise SystemExit(error.exit_code) from None
    except click.Abort:
        raise SystemExit(130) from None
    except (Refusal, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
    raise SystemExit(status if isinstance(status, int) else 0)


tenant_option = click.option("--tenant", "slug", required=True, metavar="SLUG")


def operator_of(slug: str) -> "Principal":
    """Open the database, and act in a tenant as whoever has this machine's shell."""
    from memory_admin.startup import open_database

    open_database()
    from governance.access.principals import OPERATOR, system
    from governance.access.tenants import tenant_named

    return system(tenant_named(slug), OPERATOR)
