"""The shop brings in what an earlier memory store knew of two customers."""

import io

from governance.demo.stage import Stage
from governance.files.source import SourceFile
from governance.transfer.feeds import file_feed
from governance.transfer.importing import import_now

_EARLIER_STORE = """Memory;User;Tags;Date
Noor wears size 39 in hiking boots.;noor;sizes;14.03.2025
Noor collects her orders at the Harbour Street branch.;noor;delivery;02.04.2025
Tomas is planning a winter traverse and asks about four-season tents.;tomas;plans;21.09.2025
Tomas prefers wool to synthetic base layers.;tomas;clothing;last autumn
"""


def tell(stage: Stage) -> None:
    file = SourceFile("customer-notes.csv", io.BytesIO(_EARLIER_STORE.encode()))
    import_now(stage.shop.admin, file_feed(file))
