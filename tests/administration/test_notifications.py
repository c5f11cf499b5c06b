"""Everything here is sent to servers that the test starts on loopback."""

import email
import ssl
import threading
import time
from contextlib import ExitStack, suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest
import trustme
from aiosmtpd.controller import Controller
from django.db.models import F
from django.utils import timezone
from standardwebhooks import Webhook

from governance.errors import Unavailable
from governance.lifecycle.worker import finish, schedule_chores
from governance.models import Channel, Job, ReviewCase, Tenant
from governance.models.evaluation import DriftAlert
from governance.notifications import news, sending, webhooks
from tests.cast import POISON, ok
from tests.server import free_port


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
        with suppress(OSError):
            while self.server.stalling:
                self.wfile.write(b"H")
                time.sleep(0.02)
            self.send_response(self.server.status)
            self.send_header("Location", self.server.location)
            self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def listen():
    with ExitStack() as stack:

        def start(host="127.0.0.1", port=0):
            server = stack.enter_context(ThreadingHTTPServer((host, port), Receiver))
            server.got, server.status, server.location, server.stalling = [], 204, "", False
            server.url = f"http://{host}:{server.server_port}/hook?token=hush"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def receiver(listen, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    return listen()


def add(cast, target, kind="webhook", **fields):
    return ok(cast.admin.post("/channels", {"kind": kind, "target": target, **fields}))


def hold(cast, count=1):
    earlier = ReviewCase.objects.count()
    writes = [{"text": f"Rule {earlier + n} is a secretword", "scope": "org"} for n in range(count)]
    return [memory["case_id"] for memory in ok(cast.agent.post("/memories/batch", {"items": writes}))["items"]]


def after(**period):
    """Move all that has happened back by this long, and send what is due."""
    ago = timedelta(**period)
    ReviewCase.objects.update(created_at=F("created_at") - ago, due_at=F("due_at") - ago)
    Channel.objects.update(told_until=F("told_until") - ago, next_at=F("next_at") - ago)
    while due := sending.tenants_with_news(timezone.now()):
        sending.notify(Job(tenant_id=due[0]))


def test_a_flood_is_one_signed_message_of_ids(acme, other, receiver, monkeypatch):
    monkeypatch.setattr(news, "CASES_NAMED", 3)
    secret = add(acme, receiver.url)["secret"]
    case_ids = hold(acme, 5)
    hold(other)
    after(seconds=1)
    assert receiver.got == []
    after(minutes=1)
    [(body, headers)] = receiver.got
    told = Webhook(secret).verify(body, headers)
    assert (told["new"]["by_queue"], told["overdue"]["count"]) == ({"approval": 5}, 0)
    assert [case["id"] for case in told["new"]["cases"]] == case_ids[:3]
    assert b"secretword" not in body
    stored = str(list(Channel.objects.values())) + acme.admin.get("/channels").text
    assert secret not in stored and "hush" not in stored

    after(hours=1)
    assert len(receiver.got) == 1
    ok(acme.reviewer.post(f"/reviews/{case_ids[0]}/decision", {"action": "reject", "reason": "No"}))
    after(days=1)
    after(days=1)
    [_, (body, headers)] = receiver.got
    assert Webhook(secret).verify(body, headers)["overdue"]["count"] == 4


def test_the_worker_sends_only_the_chosen_queues_and_nothing_while_suspended(acme, receiver, monkeypatch):
    add(acme, receiver.url, queues=["poison"])
    hold(acme)
    after(minutes=1)
    acme.agent.write(POISON, source="web")
    Tenant.objects.update(suspended=True)
    after(minutes=1)
    assert receiver.got == []
    Tenant.objects.update(suspended=False)
    monkeypatch.setattr("governance.lifecycle.worker._last_asked", {})
    schedule_chores()
    with suppress(Job.DoesNotExist):  # a chore's job is deleted when it is done
        finish(Job.objects.get(kind="notify"))
    [(body, _)] = receiver.got
    assert b'"by_queue":{"poison":1}' in body


def test_a_drift_alert_is_told_once(acme, receiver):
    secret = add(acme, receiver.url, queues=["poison"])["secret"]
    after(hours=1)
    began = timezone.now() - timedelta(minutes=1)
    DriftAlert.objects.create(tenant=acme.tenant, kind="fixtures", figures={"count": 2}, created_at=began)
    after(seconds=0)
    Channel.objects.update(next_at=began)
    after(seconds=0)

    [(body, headers)] = receiver.got
    told = Webhook(secret).verify(body, headers)
    assert told["alerts"] == [{"kind": "fixtures", "count": 2}]
    subject, letter = news.as_letter(told)
    assert subject.endswith("acme: recall has got worse")
    assert "2 fixtures that used to pass now fail." in letter


def test_a_failure_is_shown_and_the_same_message_is_retried(acme, receiver):
    add(acme, receiver.url)
    receiver.status = 500
    hold(acme)
    after(minutes=1)
    after(seconds=0)
    assert len(receiver.got) == 1
    assert "answered HTTP 500" in acme.console("admin").get("/settings/").text
    receiver.status = 200
    Channel.objects.update(next_at=timezone.now())
    after(seconds=0)
    [(first_body, first), (second_body, second)] = receiver.got
    assert (first_body, first["webhook-id"]) == (second_body, second["webhook-id"])
    assert ok(acme.admin.get("/channels"))["items"][0]["failures"] == 0


def test_mail_goes_through_a_real_server(acme, settings):
    letters = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            letters.append(email.message_from_bytes(envelope.content))
            return "250 OK"

    assert acme.admin.post("/channels", {"kind": "email", "target": "team@acme.example"}).status_code == 409
    settings.SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    server = Controller(Mailbox(), "127.0.0.1", settings.EMAIL_PORT)
    server.start()
    try:
        add(acme, "team@acme.example", "email")
        case_ids = hold(acme, 2)
        after(minutes=1)
        hold(acme)
        after(minutes=1)
    finally:
        server.stop()
    [letter] = letters
    assert (letter["To"], letter["Subject"]) == ("team@acme.example", "[Memory Admin] acme: 2 new to review")
    assert all(case_id in letter.get_payload() for case_id in case_ids)
    assert "secretword" not in letter.as_string()


def post(url):
    webhooks.post(url, webhooks.new_secret(), "id", b"{}")


def test_by_default_no_form_of_a_private_address_is_reached(acme, listen, monkeypatch):
    server = listen()
    assert "private address" in acme.admin.post("/channels", {"kind": "webhook", "target": server.url}).text
    for host in ("localhost", "2130706433", "127.1"):
        with pytest.raises(Unavailable, match="private address"):
            post(f"http://{host}:{server.server_port}/")
    monkeypatch.setattr(webhooks, "resolve", lambda host: ["127.0.0.1"])
    channel = add(acme, f"http://hooks.example:{server.server_port}/")
    assert "private address" in ok(acme.admin.post(f"/channels/{channel['id']}/test"))["last_failure"]
    assert acme.admin.post(f"/channels/{channel['id']}/test").status_code == 429
    assert server.got == []


def test_neither_a_redirect_nor_a_second_dns_answer_leads_elsewhere(receiver, listen, monkeypatch):
    inside = listen("127.0.0.2", receiver.server_port)
    named = f"http://hooks.example:{receiver.server_port}/"
    answers = iter([["127.0.0.1"], ["127.0.0.2"], ["127.0.0.1", "127.0.0.2"]])
    with monkeypatch.context() as patch:
        patch.setattr(webhooks, "resolve", lambda host: next(answers))
        post(named)
        for _ in range(2):
            with pytest.raises(Unavailable, match="private address"):
                post(named)
    [(_, headers)] = receiver.got
    assert headers["Host"].startswith("hooks.example")

    receiver.status, receiver.location = 307, inside.url
    with pytest.raises(Unavailable, match="redirects are not followed"):
        post(receiver.url)
    assert inside.got == []


def test_over_tls_the_certificate_must_fit_the_name(receiver, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("hooks.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setattr(webhooks, "resolve", lambda host: ["127.0.0.1"])
    receiver.socket = context.wrap_socket(receiver.socket, server_side=True)
    post(f"https://hooks.example:{receiver.server_port}/")
    with pytest.raises(Unavailable, match="could not be reached"):
        post(f"https://other.example:{receiver.server_port}/")
    assert len(receiver.got) == 1


def test_an_answer_that_never_ends_is_cut_off(receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 0.3)
    receiver.stalling = True
    with pytest.raises(Unavailable, match="could not be reached"):
        post(receiver.url)


def test_which_addresses_count_as_private():
    """Classified only: nothing is sent."""
    private = "0.0.0.0 10.0.0.1 100.64.0.1 169.254.1.1 192.0.0.192 224.0.0.1 ::1 fd00::1 fe80::1 ::ffff:10.0.0.1"
    tunnelled = "64:ff9b::a00:1 2002:a00:1::1 ::10.0.0.1"
    assert list(filter(webhooks.may_reach, f"{private} {tunnelled}".split())) == []
    assert webhooks.may_reach("93.184.216.34") and webhooks.may_reach("2606:2800:220:1::1")


@pytest.mark.parametrize("target", ["file:///etc/hosts", "hooks.example", "https://a:b@hooks.example/", "http://["])
def test_a_target_that_is_no_web_address_is_refused(acme, target):
    assert acme.admin.post("/channels", {"kind": "webhook", "target": target}).status_code == 422
