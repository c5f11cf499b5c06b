import io

from django.core.files.uploadedfile import SimpleUploadedFile

from governance.files.source import SourceFile
from governance.models import Memory
from governance.transfer.importing import Options
from governance.transfer.staging import stage
from tests.isolation.world import ADMINS, Scoped


def seed(cast, marker, ids):
    file = SourceFile(f"{marker}.csv", io.BytesIO(f"text\nAna rows {marker}\n".encode()))
    return {
        "import_id": stage(cast.operator, file, Options(scope="user:ana")).id,
        "exported_episode_id": Memory.objects.get(id=ids["memory_id"]).episode_id,
    }


def episode(ids):
    return {"episode_id": ids["exported_episode_id"]}


CASES = {
    "GET api:export_memories": Scoped(ADMINS, query=episode),
    "GET transfer": Scoped(ADMINS),
    "GET export": Scoped(ADMINS),
    "POST export": Scoped(ADMINS, body=lambda ids: {"scope": ""}),
    "GET import-new": Scoped(ADMINS),
    "POST import-new": Scoped(
        ADMINS, body=lambda ids: {"file": SimpleUploadedFile("a.md", b"- Ana rows"), "scope": "user:ana"}
    ),
    "GET import-detail": Scoped(ADMINS),
    "POST import-start": Scoped(ADMINS),
    "POST import-cancel": Scoped(ADMINS),
}
