"""PostgreSQL only: the search table, and the guards on the audit chain."""

from typing import Any

from django.db import migrations

# A row repeats its memory's state, so that a search can filter before it limits. A trigger keeps the two in step.
SEARCH = """
CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE ma_search (
    embedding_id uuid PRIMARY KEY REFERENCES ma_embedding (id) ON DELETE CASCADE,
    memory_id uuid NOT NULL,
    scope_id uuid NOT NULL,
    valid_from float8 NOT NULL,
    valid_to float8 NOT NULL,
    observed_at bigint NOT NULL,
    length integer NOT NULL,
    standing smallint NOT NULL,
    type text NOT NULL,
    model text NOT NULL,
    signs varbit NOT NULL,
    terms bigint[] NOT NULL,
    vector halfvec NOT NULL
);
CREATE INDEX ma_search_scope ON ma_search (scope_id, model);
-- With fastupdate, every lookup would also read a list of all scopes' recent writes.
CREATE INDEX ma_search_terms ON ma_search USING gin (terms) WITH (fastupdate = off);

CREATE FUNCTION ma_standing(status text) RETURNS smallint LANGUAGE sql IMMUTABLE
RETURN CASE WHEN status = 'active' THEN 2 WHEN status IN ('superseded', 'expired') THEN 1 ELSE 0 END;

CREATE FUNCTION ma_follow_memory() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ma_search SET standing = ma_standing(NEW.status), type = NEW.type,
        valid_from = date_part('epoch', NEW.valid_from),
        valid_to = date_part('epoch', coalesce(NEW.valid_to, 'infinity')),
        observed_at = date_part('epoch', NEW.observed_at)
    WHERE embedding_id = ANY(ARRAY(SELECT id FROM ma_embedding WHERE memory_id = NEW.id));
    RETURN NULL;
END $$;
CREATE TRIGGER ma_search_follows AFTER UPDATE ON ma_memory FOR EACH ROW
WHEN ((OLD.status, OLD.type, OLD.valid_from, OLD.valid_to, OLD.observed_at)
    IS DISTINCT FROM (NEW.status, NEW.type, NEW.valid_from, NEW.valid_to, NEW.observed_at))
EXECUTE FUNCTION ma_follow_memory();
"""

GUARDS = """
CREATE FUNCTION ma_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'Sealed audit rows cannot be changed or deleted.';
END $$;
CREATE TRIGGER ma_audit_event_sealed BEFORE UPDATE OR DELETE ON ma_audit_event
FOR EACH ROW WHEN (OLD.seq IS NOT NULL) EXECUTE FUNCTION ma_refuse_change();
CREATE TRIGGER ma_checkpoint_sealed BEFORE UPDATE OR DELETE ON ma_checkpoint
FOR EACH ROW EXECUTE FUNCTION ma_refuse_change();
CREATE TRIGGER ma_audit_event_kept BEFORE TRUNCATE ON ma_audit_event EXECUTE FUNCTION ma_refuse_change();
CREATE TRIGGER ma_checkpoint_kept BEFORE TRUNCATE ON ma_checkpoint EXECUTE FUNCTION ma_refuse_change();
"""


def create(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(SEARCH + GUARDS, params=None)


class Migration(migrations.Migration):
    dependencies = [("governance", "0001_initial")]
    operations = [migrations.RunPython(create)]
