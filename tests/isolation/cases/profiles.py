from governance.evolution.profiles.reflecting import reflect_next
from governance.models import Job, Profile
from tests.isolation.world import REVIEWERS, USERS, Scoped

SCOPE = "user:author"


def seed(cast, marker, ids):
    def reflect_on(text):
        for number in range(5):
            fields = {"type": "episodic", "tags": ["post"], "metadata": {"platform": "blog"}}
            cast.agent.write(f"{text} Day {number}.", SCOPE, **fields)
        while reflect_next(Job(tenant=cast.tenant)):
            pass

    reflect_on(f"Fresh sushi {marker}.")
    reflect_on(f"Fresh sushi {marker}!")
    cast.set_policy(approve_reflections=True)
    reflect_on(f"It's fresh sushi {marker}.")
    cast.set_policy(approve_reflections=False)
    profile = Profile.objects.get(tenant=cast.tenant, scope__name=SCOPE)
    return {
        "profile_id": profile.id,
        "reflection_id": profile.reflections.get(status="pending").id,
        "first_version_id": profile.reflections.get(version=1).id,
    }


def approval(ids):
    return {"action": "approve", "reason": "fine"}


CASES = {
    "GET api:get_profile": Scoped(USERS, path=lambda ids: {"scope": SCOPE}),
    "POST api:make_draft": Scoped(USERS, body=lambda ids: {"scope": SCOPE, "topic": "fish", "platform": "blog"}),
    "GET api:list_reflections": Scoped(REVIEWERS),
    "POST api:decide_reflection": Scoped(REVIEWERS, body=approval),
    "POST api:roll_back_profile": Scoped(
        REVIEWERS, body=lambda ids: {"reason": "better"}, path=lambda ids: {"reflection_id": ids["first_version_id"]}
    ),
    "GET profile-list": Scoped(REVIEWERS),
    "GET profile-detail": Scoped(REVIEWERS),
    "GET reflection-detail": Scoped(REVIEWERS),
    "POST reflection-detail": Scoped(REVIEWERS, body=approval),
    "GET profile-draft": Scoped(REVIEWERS),
    "POST profile-draft": Scoped(REVIEWERS, body=lambda ids: {"topic": "fish", "platform": "blog"}),
}
