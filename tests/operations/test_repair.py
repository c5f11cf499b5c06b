from django.db import connection
from django.db.models import F

from governance.lifecycle.worker import drain
from governance.models import Embedding, Scope
from tests.cast import ok


def test_lost_vectors_and_search_rows_are_made_again_and_erased_ones_are_not(acme, other):
    sushi, _ = acme.agent.write("I like sushi"), other.agent.write("I like ramen")
    ok(acme.admin.delete(f"/memories/{acme.agent.write('I like sushi on Sundays', 'user:bo')['id']}"))
    drain()
    vectors = set(map(bytes, Embedding.objects.values_list("vector", flat=True)))
    Embedding.objects.filter(memory=sushi["id"]).delete()
    if connection.vendor == "postgresql":
        connection.cursor().execute("DELETE FROM ma_search")
    Scope.objects.update(epoch=F("epoch") + 1)  # empties this process's cache, as a restart would
    assert acme.agent.recalled("sushi") == []

    drain()
    assert acme.agent.recalled("sushi") == ["I like sushi"]
    assert other.agent.recalled("ramen") == ["I like ramen"]
    assert set(map(bytes, Embedding.objects.values_list("vector", flat=True))) == vectors
