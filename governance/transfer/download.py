"""An export as an HTTP response, for the API and the console alike."""

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance.access.principals import Principal
from governance.transfer.exporting import Selection, start_export

CONTENT_TYPE = "application/x-ndjson"


def download(principal: Principal, selection: Selection) -> StreamingHttpResponse:
    export = start_export(principal, selection)
    headers = {"Content-Disposition": content_disposition_header(True, export.file_name), "Cache-Control": "no-store"}
    return StreamingHttpResponse(export, content_type=CONTENT_TYPE, headers=headers)
