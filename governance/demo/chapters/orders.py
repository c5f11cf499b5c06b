"""A fortnight of ordinary traffic, so that the charts have a past."""

from itertools import cycle

from governance.demo.stage import Stage
from governance.models import Outcome

_ORDERS_A_DAY = (3, 5, 6, 5, 7, 3, 2, 5, 6, 8, 6, 7, 8, 5)
_AGENT, _SCOPE = "Order agent", "workflow:orders"


def tell(stage: Stage) -> None:
    goods = cycle(["a sleeping mat", "trail boots", "a down jacket", "a gas stove", "trekking poles"])
    towns = cycle(["Bergen", "Graz", "Lyon", "Turku", "Ghent", "Porto", "Brno"])
    for day, orders in enumerate(_ORDERS_A_DAY):
        days_ago = len(_ORDERS_A_DAY) - 1 - day
        for number in range(orders):
            order = f"order {6000 + 20 * day + number}"
            text = f"Shipped {order}, {next(goods)}, to {next(towns)}."
            stage.shop.write(_AGENT, _SCOPE, text, type="episodic", days_ago=days_ago)
            if number % 2 == 0:
                verdict = Outcome.HELPFUL if number % 4 == 0 else None
                stage.shop.recall(_AGENT, [_SCOPE], f"Has {order} shipped?", k=1, days_ago=days_ago, finding_it=verdict)
