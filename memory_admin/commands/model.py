import click

from memory_admin.commandline import operator_of, tenant_option

_SECONDS_BETWEEN_LINES = 5


@click.group()
def command() -> None:
    """See or change a tenant's embedding model."""


@command.command()
@tenant_option
def show(slug: str) -> None:
    """The model in use, those that may be chosen, and the latest change."""
    operator = operator_of(slug)
    from governance.evaluation.model_change import describe_model

    status = describe_model(operator)
    click.echo(f"In use: {status['model']}\nAllowed: {', '.join(status['allowed'])}")
    if change := status["change"]:
        click.echo(f"Change to {change['model']}: {change['state']}")
        if (job := change["job"]) and job["total"] is not None:
            click.echo(f"Embedded {job['progress']:,} of {job['total']:,}")
        if job and job["error"]:
            click.echo(f"Last failure: {job['error']}")


@command.command()
@tenant_option
@click.argument("model")
@click.option("--force", is_flag=True, help="Switch even if fixtures would start failing.")
def change(slug: str, model: str, force: bool) -> None:
    """Embed every memory with MODEL, run the fixtures, and switch. If interrupted, a worker carries on."""
    operator = operator_of(slug)
    from governance.evaluation.model_change import changes, start_change
    from governance.lifecycle.worker import finish
    from governance.models import ChangeState

    job = start_change(operator, model, force=force)
    while not finish(job, _SECONDS_BETWEEN_LINES).finished_at:
        click.echo(job.error or f"Embedded {job.progress:,} of {job.total or 0:,}", err=True)
    if job.error:
        raise click.ClickException(job.error)
    ended = changes(operator).get(job=job)
    if ended.state == ChangeState.BLOCKED:
        failing = ", ".join(ended.failing)
        raise click.ClickException(f"These fixtures would start failing: {failing}. To switch anyway, add --force.")
    if ended.state == ChangeState.CANCELLED:
        raise click.ClickException("Someone cancelled the change.")
    click.echo(f"Switched to {model}.")


@command.command()
@tenant_option
def cancel(slug: str) -> None:
    """Call off the change that is under way."""
    operator = operator_of(slug)
    from governance.evaluation.model_change import cancel_change

    cancel_change(operator)
    click.echo("Cancelled.")
