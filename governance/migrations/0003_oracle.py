"""Oracle only: the search table, the graph, the JSON views and the guards on the audit chain.

Oracle commits each statement, so each can be run again after a failure.
"""

from typing import Any

from django.db import migrations

# A vector index needs one width, so the default model has a column of its own. Oracle Text cannot index an NCLOB.
SEARCH = (
    """CREATE TABLE IF NOT EXISTS ma_search (
        embedding_id VARCHAR2(32) PRIMARY KEY REFERENCES ma_embedding (id) ON DELETE CASCADE,
        memory_id VARCHAR2(32) NOT NULL,
        scope_id VARCHAR2(32) NOT NULL,
        model_name NVARCHAR2(200) NOT NULL,
        memory_type NVARCHAR2(16) NOT NULL,
        status NVARCHAR2(16) NOT NULL,
        valid_from TIMESTAMP NOT NULL,
        valid_to TIMESTAMP,
        observed_at TIMESTAMP NOT NULL,
        words NUMBER(10) NOT NULL,
        terms CLOB,
        default_vector VECTOR(384, INT8),
        other_vector VECTOR(*, INT8)
    )""",
    "CREATE INDEX IF NOT EXISTS ma_search_scope ON ma_search (scope_id, model_name)",
    "CREATE INDEX IF NOT EXISTS ma_search_memory ON ma_search (memory_id)",
    """CREATE INDEX IF NOT EXISTS ma_search_terms ON ma_search (terms) INDEXTYPE IS CTXSYS.CONTEXT
    PARAMETERS ('STOPLIST CTXSYS.EMPTY_STOPLIST MAINTENANCE MANUAL SYNC (ON COMMIT)')""",
    # Django strips one final character, and PL/SQL needs its semicolon: hence the slash.
    """CREATE OR REPLACE TRIGGER ma_search_follows
    AFTER UPDATE OF status, type, valid_from, valid_to, observed_at ON ma_memory FOR EACH ROW
    BEGIN
        UPDATE ma_search SET status = :new.status, memory_type = :new.type, valid_from = :new.valid_from,
            valid_to = :new.valid_to, observed_at = :new.observed_at
        WHERE memory_id = :new.id;
    END;/""",
)

GRAPH = """CREATE OR REPLACE PROPERTY GRAPH ma_graph
    VERTEX TABLES (ma_memory KEY (id) LABEL remembered PROPERTIES (id, scope_id, status))
    EDGE TABLES (
        ma_link KEY (id)
        SOURCE KEY (origin_id) REFERENCES ma_memory (id)
        DESTINATION KEY (target_id) REFERENCES ma_memory (id)
        LABEL linked PROPERTIES (kind)
    )"""

VIEWS = (
    """CREATE OR REPLACE JSON RELATIONAL DUALITY VIEW ma_memory_dv AS
    SELECT JSON {
        '_id' : m.id, 'tenant_id' : m.tenant_id, 'text' : m.text, 'type' : m.type, 'status' : m.status,
        'source' : m.source, 'observed_at' : m.observed_at, 'valid_from' : m.valid_from, 'valid_to' : m.valid_to,
        'scope' : (
            SELECT JSON {'id' : s.id, 'name' : s.name}
            FROM ma_scope s WITH NOINSERT NOUPDATE NODELETE WHERE s.id = m.scope_id
        ),
        'facts' : [
            SELECT JSON {'id' : f.id, 'subject' : f.subject, 'predicate' : f.predicate, 'object' : f.object}
            FROM ma_fact f WITH NOINSERT NOUPDATE NODELETE WHERE f.memory_id = m.id
        ]
    } FROM ma_memory m WITH NOINSERT NOUPDATE NODELETE""",
    """CREATE OR REPLACE JSON RELATIONAL DUALITY VIEW ma_episode_dv AS
    SELECT JSON {
        '_id' : e.id, 'tenant_id' : e.tenant_id, 'scope_id' : e.scope_id, 'name' : e.name,
        'messages' : [
            SELECT JSON {'id' : t.id, 'position' : t.position, 'role' : t.role, 'content' : t.content}
            FROM ma_message t WITH NOINSERT NOUPDATE NODELETE WHERE t.episode_id = e.id
        ],
        'memories' : [
            SELECT JSON {'id' : m.id, 'text' : m.text, 'status' : m.status}
            FROM ma_memory m WITH NOINSERT NOUPDATE NODELETE WHERE m.episode_id = e.id
        ]
    } FROM ma_episode e WITH NOINSERT NOUPDATE NODELETE""",
)

_REFUSE = "BEGIN RAISE_APPLICATION_ERROR(-20001, 'Sealed audit rows cannot be changed or deleted.'); END;/"
GUARDS = (
    f"""CREATE OR REPLACE TRIGGER ma_audit_event_sealed BEFORE UPDATE OR DELETE ON ma_audit_event
    FOR EACH ROW WHEN (old.seq IS NOT NULL) {_REFUSE}""",
    f"CREATE OR REPLACE TRIGGER ma_checkpoint_sealed BEFORE UPDATE OR DELETE ON ma_checkpoint FOR EACH ROW {_REFUSE}",
)


def create(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "oracle":
        for statement in (*SEARCH, GRAPH, *VIEWS, *GUARDS):
            editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("governance", "0002_postgresql")]
    operations = [migrations.RunPython(create, atomic=False)]
