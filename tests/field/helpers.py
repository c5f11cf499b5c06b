import orjson
from django.urls import reverse

from governance.formation import drafts
from tests.cast import ok

ANA = {"user_id": "ana"}


class Mem0:
    """The requests that Mem0's client sends."""

    def __init__(self, caller):
        self.caller = caller

    def send(self, method, path, body=None, **query):
        data = b"" if body is None else orjson.dumps(body)
        headers = {"Authorization": f"Token {self.caller.secret}"}
        return self.caller.client.generic(method, path, data, "application/json", headers=headers, query_params=query)

    def add(self, text, role="user", **options):
        body = {"messages": [{"role": role, "content": text}], "infer": False} | ANA | options
        return ok(self.send("POST", "/v3/memories/add/", body))["results"]

    def search(self, query, filters=ANA):
        return ok(self.send("POST", "/v3/memories/search/", {"query": query, "filters": filters}))["results"]

    def listed(self, filters=ANA, **options):
        return ok(self.send("POST", "/v3/memories/", {"filters": filters, **options}))


def stating(subject, predicate, value, year):
    fact = {"subject": subject, "predicate": predicate, "object": value, "single_valued": True}
    return {"facts": [fact], "observed_at": f"{year}-01-01T00:00:00Z"}


def retain(caller, *said, episode="chat", **options):
    """Each of `said` is a role and its words."""
    messages = [{"role": role, "content": content} for role, content in said]
    return ok(
        caller.post("/retain", {"scope": "user:ana", "episode": episode, "messages": messages, "wait": True} | options)
    )


def memories(caller, **wanted):
    return ok(caller.get("/memories", limit=200, **wanted))["items"]


def provenance(cast, memory):
    return ok(cast.reviewer.get(f"/memories/{memory['id']}/provenance"))


def page(cast, name, *arguments, **query):
    response = cast.console("reviewer").get(reverse(name, args=arguments), query)
    assert response.status_code == 200
    return response.content.decode()


def while_models_run(monkeypatch, happen):
    """Let something happen once, after the next write has been checked and before it is stored."""
    in_parallel = drafts.in_parallel

    def interrupted(*arguments):
        monkeypatch.setattr(drafts, "in_parallel", in_parallel)
        happen()
        return in_parallel(*arguments)

    monkeypatch.setattr(drafts, "in_parallel", interrupted)
