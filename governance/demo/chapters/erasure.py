"""A customer who asked to be forgotten, and a dispute that must be kept."""

from governance.demo.stage import Stage
from governance.erasure.holds import NewHold, place_hold
from governance.erasure.plans import Subject
from governance.erasure.requests import request_erasure


def tell(stage: Stage) -> None:
    shop = stage.shop
    shop.write(
        "Shop assistant", "user:remy", "I climb on Thursdays and need a new harness.", source="user", days_ago=40
    )
    shop.write(
        "Shop assistant", "user:sasha", "The stove that I bought in May leaked fuel.", source="user", days_ago=25
    )
    request_erasure(shop.admin, Subject(scope="user:remy"), "Deletion request, ticket 5102")
    place_hold(shop.admin, NewHold(scope="user:sasha", reason="Open product liability claim, file 2291"))
