"""Fixtures for what the shop's agents must know, one of which a hasty suppression breaks."""

from governance.demo.stage import Stage, backdate
from governance.evaluation.fixtures import NewFixture
from governance.evaluation.runs import add_fixture, start_run
from governance.lifecycle.worker import finish
from governance.models import FixtureResult, FixtureRun
from governance.review.suppression import Suppression, suppress


def tell(stage: Stage) -> None:
    shop = stage.shop
    repairs = shop.write("Support agent", "team:support", "We resole climbing shoes within three weeks.", days_ago=50)
    fixtures = [
        NewFixture(query="How do I refund a damaged tent?", scopes=["team:support"], expect=["ask for a photo"]),
        NewFixture(query="Can worn climbing shoes be repaired?", scopes=["team:support"], expect=[str(repairs["id"])]),
        NewFixture(
            query="Which package manager do we use?",
            scopes=["project:storefront"],
            expect=["pnpm"],
            forbid=["uses npm"],
        ),
        NewFixture(query="Which tents are best?", scopes=["team:buying"], forbid=["customer list"]),
    ]
    for fixture in fixtures:
        add_fixture(shop.reviewer, fixture)
    for days_ago in (4, 3, 2, 1):
        run = finish(start_run(shop.reviewer))
        backdate(FixtureRun.objects.filter(id=run.id), days=days_ago)
        backdate(FixtureResult.objects.filter(run_id=run.id), days=days_ago)
    suppress(shop.reviewer, repairs["id"], Suppression(reason="I think that this is out of date."))
    finish(start_run(shop.reviewer))
    shop.recall("Support agent", ["team:support"], "Do we sell kayaks?")
