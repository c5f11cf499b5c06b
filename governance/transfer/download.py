"""JSON Lines as an HTTP response, for the API and the console alike."""

from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance.access.principals import Principal
from governance.lifecycle.turns import long_turn
from governance.transfer.exporting import Selection, start_export

JSON_LINES = "application/x-ndjson"


def download(principal: Principal, selection: Selection) -> StreamingHttpResponse:
    export = start_export(principal, selection)
    return streamed(principal, export, export.file_name)


def streamed(principal: Principal, pieces: Iterable[bytes], file_name: str) -> StreamingHttpResponse:
    def in_turn() -> Iterator[bytes]:
        with long_turn(principal):
            yield b""
            yield from pieces

    body = in_turn()
    next(body)  # Waits for the turn now, while a refusal can still be sent.
    headers = {"Content-Disposition": content_disposition_header(True, file_name), "Cache-Control": "no-store"}
    return StreamingHttpResponse(body, content_type=JSON_LINES, headers=headers)
