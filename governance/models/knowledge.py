"""Facts, entities and links: the structure over memories."""

from django.db import models

from governance.models.base import Row, TenantRow, digest
from governance.models.memories import Memory, Source


class Fact(TenantRow):
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="facts")
    subject = models.CharField(max_length=400)
    predicate = models.CharField(max_length=400)
    object = models.TextField()
    slot = digest()  # scope, subject and predicate: the timeline that this fact is on
    value = digest()  # of the object
    single_valued = models.BooleanField(default=False)
    inferred = models.BooleanField(default=False)  # read from text, not supplied by the caller
    source = models.CharField(max_length=16, choices=Source, blank=True)  # if a write other than its memory's stated it
    confidence = models.FloatField(default=1)
    observed_at = models.DateTimeField()
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True)
    invalidated_at = models.DateTimeField(null=True)
    ended_by = models.ForeignKey(
        Memory, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )

    class Meta:
        db_table = "ma_fact"
        indexes = [
            models.Index(fields=["slot", "single_valued"], name="ma_fact_timeline"),
            models.Index(fields=["tenant", "id"], name="ma_fact_list"),
        ]

    @property
    def statement(self) -> str:
        return f"{self.subject} {self.predicate} {self.object}"

    @property
    def stated_by(self) -> str:
        return self.source or self.memory.source


class Entity(TenantRow):
    """A name within one scope. Its id is derived from the scope and the normalised name."""

    scope = models.ForeignKey("governance.Scope", models.CASCADE, related_name="entities")
    name = models.CharField(max_length=400)

    class Meta:
        db_table = "ma_entity"
        verbose_name_plural = "entities"

    def __str__(self) -> str:
        return self.name


class Mention(Row):
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="mentions", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions")

    class Meta:
        db_table = "ma_mention"
        indexes = [models.Index(fields=["entity", "id"], name="ma_mention_latest")]


class LinkKind(models.TextChoices):
    RELATED_TO = "related_to"
    CAUSED_BY = "caused_by"
    DERIVED_FROM = "derived_from"
    CONFLICTS_WITH = "conflicts_with"


class Link(TenantRow):
    """Read as `origin kind target`: a merge is the origin of `derived_from`, and its parents are the targets."""

    origin = models.ForeignKey(Memory, models.CASCADE, related_name="links", db_index=False)
    target = models.ForeignKey(Memory, models.CASCADE, related_name="backlinks")
    kind = models.CharField(max_length=16, choices=LinkKind)

    class Meta:
        db_table = "ma_link"
        constraints = [models.UniqueConstraint(fields=["origin", "target", "kind"], name="ma_link_once")]
