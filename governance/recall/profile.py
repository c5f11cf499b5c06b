"""Reading profiles. Each read checks that the posts behind a trait still stand, so a suppression holds at once."""

from collections.abc import Collection, Sequence
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import F

from governance.access.describe import todays_text
from governance.access.policy import rescan_is_owed
from governance.access.principals import Principal
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import NotFound
from governance.models import ONCE_TRUE, Memory, Reflection, Scope, Tenant
from governance.recall.answers import readable_scopes
from governance.recall.card import quote

LISTS = {"habit": "habits", "phrase": "signature_phrases", "never": "never"}


class Trait(TypedDict):
    value: str | int
    posts: list[str]  # the ids of those that show it
    needs: int  # how many of them must still stand


Traits = dict[str, Trait]  # by name, or by one of LISTS, a colon and a name


def cited(traits: Traits) -> set[str]:
    return {post for trait in traits.values() for post in trait["posts"]}


def without(traits: Traits, gone: Collection[str]) -> Traits:
    kept: Traits = {}
    for key, trait in traits.items():
        posts = [post for post in trait["posts"] if post not in gone]
        if len(posts) >= trait["needs"]:
            kept[key] = {**trait, "posts": posts}
    return kept


def without_wording(traits: Traits, posts: set[str]) -> Traits:
    """Less those that may quote these posts. A phrase is in lower case and cut short, so redaction cannot judge it."""
    quoting = {key for key in traits if key == "voice" or key.startswith("phrase:")}
    return {key: trait for key, trait in traits.items() if key not in quoting or posts.isdisjoint(trait["posts"])}


def _under_todays_rules(tenant: Tenant, traits: Traits) -> Traits:
    posts = Memory.objects.filter(id__in=cited(traits)).only("text", "policy_version") if rescan_is_owed(tenant) else ()
    return without_wording(traits, {str(post.id) for post in posts if todays_text(tenant, post) != post.text})


def standing(traits: Traits) -> Traits:
    posts = cited(traits)
    still_true = Memory.objects.filter(id__in=posts, status__in=ONCE_TRUE).values_list("id", flat=True)
    return without(traits, posts - set(map(str, still_true)))


def writing_style(traits: Traits) -> dict[str, Any]:
    style: dict[str, Any] = {key: trait["value"] for key, trait in sorted(traits.items()) if ":" not in key}
    for group, name in LISTS.items():
        style[name] = [trait["value"] for key, trait in sorted(traits.items()) if key.startswith(f"{group}:")]
    return style


def current_profiles(principal: Principal, scopes: Sequence[Scope]) -> list[dict[str, Any]]:
    """The caller has checked that the principal may read these scopes, and holds a transaction."""
    profiles = []
    current = Reflection.objects.filter(profile__scope__in=scopes, version=F("profile__version"))
    for reflection in current.select_related("profile__scope"):
        traits = _under_todays_rules(principal.tenant, standing(reflection.traits))
        record(principal, "profile.viewed", reflection.profile_id, version=reflection.version)
        profiles.append(
            {
                "scope": reflection.profile.scope.name,
                "version": reflection.version,
                "updated_at": reflection.decided_at,
                "profile": {"writing_style": writing_style(traits)},
                "evidence": {key: trait["posts"] for key, trait in traits.items()},
            }
        )
    return profiles


@transaction.atomic
def show_profile(principal: Principal, scope: str) -> dict[str, Any]:
    for profile in current_profiles(principal, readable_scopes(principal, [scope])):
        return profile
    raise NotFound("This scope has no profile yet. One is made from a user's first five posts.")


def profile_lines(principal: Principal, scopes: Sequence[Scope]) -> list[str]:
    lines = []
    for each in current_profiles(principal, scopes):
        whose = redact(principal.tenant, each["scope"])  # it may be an e-mail address, and cards go to models
        if each["evidence"]:
            lines.append(f"- [profile of {quote(whose)}, version {each['version']}] {quote(each['profile'])}")
    return lines
