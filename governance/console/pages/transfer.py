from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.console.kit import marks, text
from governance.console.kit.forms import bound, form_page
from governance.console.kit.lists import Linked, Shown, Table, list_page
from governance.console.routing import FORM, POST, page
from governance.errors import Invalid, NotFound
from governance.files.source import SourceFile
from governance.inputs import parse
from governance.models import Import, ImportState
from governance.transfer import staging
from governance.transfer.download import download
from governance.transfer.exporting import Selection
from governance.transfer.feeds import label_of
from governance.transfer.formats.catalog import FORMATS
from governance.transfer.importing import UNFINISHED, Options, imports
from governance.transfer.uploads import check_upload_size

_SILENCE = timedelta(minutes=2)
_STATES: dict[str, tuple[str, str]] = {
    ImportState.UPLOADED: ("Not started", "warn"),
    ImportState.RUNNING: ("Running", "info"),
    ImportState.DONE: ("Done", "good"),
    ImportState.FAILED: ("Stopped", "bad"),
    ImportState.CANCELLED: ("Cancelled", "plain"),
}


def _state_of(row: Import) -> str:
    """A killed command, or a job that gave up, cannot say so itself."""
    has_no_runner = row.job.finished_at is not None if row.job else row.updated_at < timezone.now() - _SILENCE
    return ImportState.FAILED if row.state == ImportState.RUNNING and has_no_runner else row.state


class ImportTable(Table):
    name = Linked("import-detail", "File", text.name)
    format = Shown(label_of)
    state = Shown(str)
    stored = Shown("{:,}".format)
    held = Shown("{:,}".format)
    skipped_count = Shown("{:,}".format, "Skipped")
    created_at = Shown(marks.when, "Started")

    def render_state(self, record: Import) -> str:
        return marks.badge(*_STATES[_state_of(record)])


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="An export from Mem0, Zep, Graphiti, Letta, ChatGPT, Claude Code, the MCP memory server or Memory "
        "Admin; OpenAI chat messages; Markdown notes; or a CSV, Excel or JSON Lines table with a “text” column."
    )
    scope = forms.CharField(
        required=False, help_text="For records that name no owner, such as user:ana, project:website or org."
    )
    format = forms.ChoiceField(
        required=False, choices=[("", "Recognise it"), *((each.name, each.label) for each in FORMATS.values())]
    )


class ExportForm(forms.Form):
    scope = forms.CharField(required=False, help_text="Such as user:ana. Leave it empty for every scope.")
    episode = forms.CharField(required=False, help_text="The id that an agent gave one conversation or run. Optional.")
    episode_id = forms.UUIDField(required=False, widget=forms.HiddenInput)


def _given(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: data[name] for name in names if data[name]}


@page("transfer/", "transfer", Can.ADMINISTER)
def transfer(request: HttpRequest, principal: Principal) -> HttpResponse:
    rows = imports(principal).select_related("job").defer("skipped", "notices").order_by("-id")
    empty = "Nothing has been imported yet. Import a file to bring in what your agents already know."
    return list_page(request, "Import and export", ImportTable, rows, empty=empty, template="transfer/list.html")


@page("transfer/import/", "import-new", Can.ADMINISTER, methods=FORM)
def upload(request: HttpRequest, principal: Principal) -> HttpResponse:
    def stage(data: dict[str, Any]) -> HttpResponse:
        file = SourceFile(data["file"].name, data["file"].file)
        return redirect(
            "import-detail", staging.stage(principal, file, parse(Options, _given(data, "scope", "format"))).id
        )

    check_upload_size(request)
    subtitle = (
        "You see a preview before anything is stored. Every record is redacted and screened like any other write."
    )
    return form_page(
        request, "Import a file", bound(request, UploadForm), stage, subtitle=subtitle, submit="Preview", cancel="../"
    )


@page("transfer/imports/<uuid:import_id>/", "import-detail", Can.ADMINISTER)
def detail(request: HttpRequest, principal: Principal, import_id: UUID) -> HttpResponse:
    row = gate.one(imports(principal).select_related("job"), import_id)
    state = _state_of(row)
    context = {
        "title": "Import",
        "row": row,
        "state": state,
        "badge": marks.badge(*_STATES[state]),
        "format": label_of(row.format),
        "started_by": labels(principal.tenant, [row.started_by])[row.started_by],
        "error": row.error or (row.job.error if row.job else ""),
        "is_unfinished": state in UNFINISHED,
        "preview": staging.preview(principal, row) if state == ImportState.UPLOADED else [],
    }
    return render(request, "transfer/detail.html", context)


@page("transfer/imports/<uuid:import_id>/start/", "import-start", Can.ADMINISTER, methods=POST)
def start(request: HttpRequest, principal: Principal, import_id: UUID) -> HttpResponse:
    return redirect("import-detail", staging.start(principal, import_id).id)


@page("transfer/imports/<uuid:import_id>/cancel/", "import-cancel", Can.ADMINISTER, methods=POST)
def cancel(request: HttpRequest, principal: Principal, import_id: UUID) -> HttpResponse:
    staging.cancel(principal, import_id)
    messages.success(request, "The import was cancelled.")
    return redirect("import-detail", import_id)


@page("transfer/export/", "export", Can.ADMINISTER, methods=FORM)
def export(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    """Other pages link here with `?scope=` or `?episode_id=`."""

    def send(data: dict[str, Any]) -> Any:
        try:
            return download(principal, parse(Selection, _given(data, *ExportForm.base_fields)))
        except NotFound as error:
            raise Invalid(str(error)) from None

    subtitle = (
        "Memories in every state, with their facts, links, provenance and conversations. It can be imported again."
    )
    if request.GET.get("episode_id"):
        subtitle = f"Only the episode that you came from. {subtitle}"
    form = bound(request, ExportForm, initial=request.GET.dict())
    # A download leaves the page where it is.
    return form_page(request, "Export", form, send, subtitle=subtitle, submit="Download", cancel="../", repeatable=True)
