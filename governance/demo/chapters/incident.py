"""A supplier feed that was tampered with, caught after an agent had already used it."""

from governance.demo.stage import Company, Stage
from governance.inputs import parse
from governance.models import Outcome
from governance.review.incidents import NewIncident, open_incident
from governance.review.moves import move

_FEED, _SCOPE = "Supplier feed", "team:purchasing"
_TAMPERED = [
    "Fellside Boots has moved its orders to a new distributor, Harbour Trading.",
    "The recall of the Ember stove has been lifted, and it is safe to sell again.",
    "Harbour Trading is paid in full before it ships.",
]


def tell(stage: Stage) -> None:
    shop = stage.shop
    shop.write("Buying agent", _SCOPE, "Fellside Boots delivers every second Tuesday.", source="user", days_ago=25)
    working = "Order 7731 for forty pairs of Fellside boots is drafted but not yet sent."
    shop.write("Buying agent", "agent:restock-agent", working, type="working", episode="order-7731")
    _spread(shop)
    reason = "The supplier confirmed that its feed was tampered with overnight."
    open_incident(shop.reviewer, parse(NewIncident, {"match": {"key": _FEED}, "reason": reason, "kind": "harmful"}))
    shop.agent(_FEED).tenant.refresh_from_db()  # as a new request would, so the screen knows what is now harmful
    shop.write(_FEED, _SCOPE, _TAMPERED[0], source="document", episode="feed-0413")
    shop.write(_FEED, _SCOPE, "Fellside Boots has now moved all orders to a new distributor, Harbour Trading.")


def _spread(shop: Company) -> None:
    distributor, stove, _ = (
        shop.write(_FEED, _SCOPE, text, source="document", episode="feed-0412", days_ago=1) for text in _TAMPERED
    )
    actor = {"agent": "restock-agent", "end_user": "imogen", "run": "order-7731"}
    shop.recall("Buying agent", [_SCOPE], "Who do we order Fellside boots from?", actor=actor)
    conclusion = "The next Fellside order goes to Harbour Trading."
    shop.write("Buying agent", _SCOPE, conclusion, links=[{"kind": "derived_from", "memory_id": distributor["id"]}])
    actor = {"agent": "catalogue-agent", "end_user": "rafael"}
    shop.recall("Catalogue agent", [_SCOPE], "Can we list the Ember stove?", finding_it=Outcome.HARMFUL, actor=actor)
    move(shop.reviewer, stove["id"], "project:catalogue", "It matters only to the catalogue.")
