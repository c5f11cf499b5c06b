"""A conversation that memories are extracted from, and an author whose style changes."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.demo.stage import Company, Stage
from governance.formation.retain import RetainRequest, retain
from governance.inputs import parse
from governance.lifecycle.worker import drain
from governance.policies.versions import save_policy

_CONVERSATION = [
    ("system", "You are the shop assistant of Larch Outfitters."),
    ("user", "Hi! I finished the Coast to Coast walk last week. It took me thirteen days."),
    ("assistant", "Congratulations! How can I help?"),
    ("user", "I'm allergic to down, which sleeping bags would suit me?"),
    ("tool", '{"product": "The Tarn 300 has a synthetic filling and is rated to minus five.", "stock": 14}'),
    ("assistant", "I've reserved a Tarn 300 for you at the Kendal shop until Saturday."),
    ("user", "Thanks! Always text me rather than calling. My number is +44 7911 123456."),
]
_EARLY_POSTS = [
    "Wet socks end more hikes than hills do. Carry a spare pair. Pack light, go far.",
    "We weighed forty tents this week. Most labels were optimistic. Pack light, go far.",
    "A map needs no battery. Learn to read one. It takes an afternoon.",
    "Cotton holds water. Wool stays warm. Choose wool.",
    "Old boots can be resoled. Bring them in. Pack light, go far.",
    "Start before dawn. Turn back by noon. The hill will wait.",
    "A stove is a morale device. Tea fixes most things. Pack light, go far.",
    "Rain is not bad weather. It is a gear test. Take notes.",
    "Buy the pack last. Size it to the kit. Pack light, go far.",
    "Blisters start as hot spots. Stop early. Tape them.",
]
_LATER_POSTS = [
    "Our spring repair days are back, and this year we can fix zips, poles and stoves while you wait! #repair",
    "Forty of you joined the first club walk of the season, and not one person got lost on the way down! #club",
    "The new synthetic sleeping bags have finally arrived after two winters of testing in the Cairngorms! #gear",
    "We planted six hundred larches above the reservoir on Sunday with help from the whole village! #trees",
    "You can now borrow any tent in the shop for a weekend before you decide whether to buy it! #gear",
]


def tell(stage: Stage) -> None:
    at = timezone.now() - timedelta(days=2)
    messages = [{"role": role, "content": content, "at": at} for role, content in _CONVERSATION]
    chat = {"scope": "user:tomas", "episode": "chat-tomas", "messages": messages, "actor": {"end_user": "tomas"}}
    retain(stage.shop.agent("Shop assistant"), parse(RetainRequest, chat))

    _post(stage.shop, _EARLY_POSTS, days_ago=40)
    drain()  # the profile is seeded before her style changes
    admin = stage.shop.admin
    save_policy(admin, admin.policy.model_copy(update={"approve_reflections": True}))
    _post(stage.shop, _LATER_POSTS, days_ago=10)


def _post(shop: Company, texts: list[str], days_ago: int) -> None:
    fields: dict[str, Any] = {
        "type": "episodic",
        "source": "user",
        "tags": ["post"],
        "metadata": {"platform": "linkedin"},
    }
    for age, text in enumerate(texts):
        shop.write("Marketing agent", "user:freya", text, days_ago=days_ago - 2 * age, **fields)
