from django.apps import AppConfig
from django.db import connection


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        if connection.vendor == "oracle":
            from governance.inference import vectors
            from governance.storage.oracle.extras import embed

            vectors.embed_in_database = embed
