"""Schemathesis against a real server: no 5xx, and every answer as the OpenAPI describes it.

python -m tests.api.conformance [--examples 8] [--seed 0] [--only OPERATION]...

Generated requests are mixed with the valid ones of tests/isolation, so that they get past validation.
"""

import argparse
import copy
import json
import os
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup

from tests.server import Server, wait_until

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
# They would fetch a model, or leave no way into the tenant for the requests that follow.
POLICY_LEFT_ALONE = {"rerank", "redact", "requests_per_minute"}
UNUSED_MODEL = "endpoint:unused"


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def closed(document):
    """With this, a field that an answer has and its schema lacks is a failure too."""
    for schema in document["components"]["schemas"].values():
        if "properties" in schema:
            schema.setdefault("additionalProperties", False)
    return document


class Trial:
    def __init__(self, schema, webhook, options):
        from tests.isolation.test_routes import CASES

        self.schema, self.webhook, self.options = schema, webhook, options
        self.valid = {route.partition(" api:")[2]: case for route, case in CASES.items()}
        self.statuses, self.failures, self.worlds = defaultdict(Counter), {}, []
        self.renew()

    def renew(self):
        from governance.access import operators
        from governance.access.tenants import create_tenant
        from tests.isolation.world import World

        name = f"t{len(self.worlds)}"
        self.world = World(name, "marker")
        self.worlds.append(self.world)
        operator = self.world.cast.member("admin").user
        operators.set_operator(operator, True)
        self.operator_token = operators.new_operator_token(operator)
        self.unused = create_tenant(f"unused-{name}")

    def valid_request(self, operation):
        """Its path parameters, query and body."""
        name, ids = operation.definition.raw["operationId"], self.world.ids | {"tenant_id": str(self.unused.id)}
        names = [parameter.name for parameter in operation.path_parameters]
        if hasattr(case := self.valid[name], "body"):
            path = ids | case.path(ids)
            return {each: path[each] for each in names}, case.query(ids), copy.deepcopy(case.body(ids))
        bodies = {
            "post_tenant": {"slug": f"new-{self.unused.slug}", "admin_email": "first@example.com"},
            "invite_first_admin": {"admin_email": "first@example.com"},
            "delete_managed_tenant": {"slug": self.unused.slug},
            "delete_own_tenant": {"slug": self.world.cast.tenant.slug},
        }
        return {each: ids[each] for each in names}, {}, bodies.get(name)

    def send(self, case, role):
        name = case.operation.definition.raw["operationId"]
        if name == "create_channel":  # No generated address is ever sent, so none can be called.
            case.body = (case.body if isinstance(case.body, dict) else {}) | {"target": self.webhook}
        if isinstance(case.body, dict) and isinstance(rules := case.body.get("rules"), dict):
            case.body["rules"] = {key: value for key, value in rules.items() if key not in POLICY_LEFT_ALONE}
        for_operators = case.operation.definition.raw["security"] == [{"OperatorToken": []}]
        secret = self.operator_token if for_operators and role == "admin" else self.world.callers[role].secret
        response = case.call(headers={"Authorization": f"Bearer {secret}"}, timeout=120)
        self.statuses[name][response.status_code] += 1
        try:
            case.validate_response(response, checks=schemathesis.checks.CHECKS.get_by_names(CHECKS))
        except FailureGroup as group:
            for failure in group.exceptions:
                sent = f"{case.path_parameters} {case.query} {case.body!r}"
                self.failures.setdefault((name, failure.title), f"{failure.message[:600]}\nSent: {sent[:600]}")

    def send_valid(self, operation):
        path, query, body = self.valid_request(operation)
        if "application/octet-stream" in operation.get_request_payload_content_types():
            body = json.dumps(body).encode()
        content = {} if body is None else {"body": body}
        self.send(operation.Case(path_parameters=path, query=query, **content), "admin")

    def fuzz(self, operation):
        path, _, body = self.valid_request(operation)
        positive = operation.as_strategy(GenerationMode.POSITIVE)
        takes_input = operation.body or operation.query
        cases = positive | positive | operation.as_strategy(GenerationMode.NEGATIVE) if takes_input else positive

        @seed(self.options.seed)
        @settings(
            max_examples=self.options.examples if takes_input else 3,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
            database=None,
            deadline=None,
        )
        @given(cases, st.randoms(use_true_random=True))
        def attempt(case, chance):
            if chance.random() < 0.8:
                case.path_parameters = path
            if isinstance(body, dict) and isinstance(case.body, dict):
                case.body = mixed(body, case.body, chance)
            self.send(case, "agent" if chance.random() < 0.2 else "admin")

        attempt()

    def has_succeeded(self, operation):
        return any(status < 300 for status in self.statuses[operation.definition.raw["operationId"]])

    def try_out(self, operation):
        if operation.label == "DELETE /api/v1/tenant":
            self.renew()
            self.world.callers["admin"].delete(f"/holds/{self.world.ids['hold_id']}")
        self.fuzz(operation)
        self.send_valid(operation)
        if not self.has_succeeded(operation):  # An earlier request has used up what this one needs.
            self.renew()
            self.fuzz(operation)
            self.send_valid(operation)
        if not self.has_succeeded(operation):
            self.failures[operation.label, "Never succeeded"] = ""

    def run(self):
        operations = [result.ok() for result in self.schema.get_all_operations()]
        if self.options.only:
            operations = [each for each in operations if each.definition.raw["operationId"] in self.options.only]
        for operation in sorted(operations, key=harm):
            self.try_out(operation)

    def check_jobs(self, server):
        """The worker must also cope with whatever was accepted."""
        from governance.lifecycle.worker import backlog
        from governance.models import Job

        background = [server.spawn("worker"), server.spawn("scheduler")]
        try:
            wait_until(lambda: not any(backlog(world.cast.tenant.id)["pending_jobs"] for world in self.worlds), 600)
        finally:
            for process in background:
                process.terminate()
                process.wait()
        made_to_fail = [world.ids["job_id"] for world in self.worlds]
        for job in Job.objects.exclude(error="").exclude(id__in=made_to_fail).exclude(kind="change_model"):
            self.failures[job.kind, "The job failed"] = job.error


def mixed(valid, generated, chance):
    """Often a valid body with some generated fields, sometimes the generated one alone."""
    share = chance.choice([0.3, 0.6, 1])
    return generated if share == 1 else valid | {key: generated[key] for key in generated if chance.random() < share}


def harm(operation):
    """Writes, then the reads that show what they stored, then what takes away."""
    is_destructive = operation.method == "delete" or operation.label.endswith(("/erasures", "/suspend", "/policy"))
    return is_destructive and operation.method != "get", operation.method == "get", operation.path.endswith("/tenant")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=8, help="for each operation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append")
    options = parser.parse_args()

    for name in [name for name in os.environ if name.startswith("MEMORY_ADMIN_") and name != "MEMORY_ADMIN_MODELS"]:
        del os.environ[name]  # Among them, the addresses of a mail server and an LLM.
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as webhook:
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        server = Server(
            Path(folder, "home"),
            MEMORY_ADMIN_WEBHOOK_NETWORKS="127.0.0.1/32",
            MEMORY_ADMIN_EMBEDDING_MODELS=UNUSED_MODEL,
            MEMORY_ADMIN_ALLOWED_HOSTS="testserver",
        )
        server.start("web")
        try:
            trial = run_on(server, f"http://127.0.0.1:{webhook.server_port}/", options)
        finally:
            server.stop()
        report(trial, server)
    sys.exit(bool(trial.failures))


def run_on(server, webhook, options):
    os.environ.update(server.env)
    from memory_admin.startup import open_database

    open_database()
    schemathesis.checks.load_all_checks()
    schema = schemathesis.openapi.from_dict(closed(httpx.get(f"{server.url}/api/v1/openapi.json").json()))
    schema.config.update(base_url=server.url)
    schema.config.generation.update(with_security_parameters=False)
    trial = Trial(schema, webhook, options)
    trial.run()
    trial.check_jobs(server)
    return trial


def report(trial, server):
    for (name, title), details in trial.failures.items():
        print(f"FAILED {name}: {title}\n{details}\n")
    if trial.failures:
        print(server.log.read_text()[-6000:])
    totals = sum(trial.statuses.values(), Counter())
    print(f"{len(trial.statuses)} operations, {totals.total()} requests, {len(trial.failures)} failures")
    print("By status:", dict(sorted(totals.items())))


if __name__ == "__main__":
    main()
