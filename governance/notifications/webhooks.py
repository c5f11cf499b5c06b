"""Posting to a tenant's webhook, signed as Standard Webhooks describes, and never to a private address."""

import base64
import hmac
import http.client
import secrets
import socket
import threading
import time
from contextlib import closing, suppress
from ipaddress import ip_address, ip_network

from django.conf import settings
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, LocationParseError
from urllib3.util import Url, parse_url

from governance.errors import Invalid, Unavailable

TIMEOUT_SECONDS = 10.0
_ADDRESSES_TRIED = 3
_SECRET_PREFIX = "whsec_"
_PRIVATE = "leads to a private address, which the operator has not allowed"
# Python counts these as global: two clouds' metadata services, old site-local addresses, and 6to4 tunnels.
_ALSO_PRIVATE = [ip_network(each) for each in ("192.0.0.0/24", "168.63.129.16/32", "fec0::/10", "2002::/16")]


def may_reach(address: str) -> bool:
    ip = ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if any(ip in network for network in settings.WEBHOOK_NETWORKS):
        return True
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or any(ip in each for each in _ALSO_PRIVATE))


def check_url(text: str) -> Url:
    """A name is looked up only when we send, since its answer can change."""
    try:
        url = parse_url(text)
    except LocationParseError:
        url = Url()
    if url.scheme not in ("http", "https") or not url.host or url.auth:
        raise Invalid("target: must be an http or https URL, with no user name or password")
    with suppress(ValueError):  # a name, not an address
        if not may_reach(url.host.strip("[]")):
            raise Invalid(f"target: {_PRIVATE}")
    return url


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def post(target: str, secret: str, message_id: str, body: bytes) -> None:
    """A failure's message quotes neither the URL nor the reply."""
    url = check_url(target)
    headers = {"Host": url.netloc or "", "Content-Type": "application/json", **_signed(secret, message_id, body)}
    try:
        with closing(_connect(url)) as connection:
            status = _exchange(connection, url.request_uri, headers, body)
    except (OSError, HTTPError, http.client.HTTPException, ValueError) as error:
        raise Unavailable(f"The webhook could not be reached ({type(error).__name__}).") from None
    if 300 <= status < 400:
        raise Unavailable(f"The webhook answered HTTP {status}, and redirects are not followed.")
    if not 200 <= status < 300:
        raise Unavailable(f"The webhook answered HTTP {status}.")


def _signed(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    now, key = str(int(time.time())), base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")).decode()
    return {"webhook-id": message_id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}


def resolve(host: str) -> list[str]:
    return [str(answer[4][0]) for answer in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _connect(url: Url) -> HTTPConnection:
    """To an address that was checked. The name is not looked up again, so a second answer cannot differ."""
    addresses = resolve((url.host or "").strip("[]"))
    if not all(map(may_reach, addresses)):
        raise Unavailable(f"The webhook's name {_PRIVATE}.")
    *others, last = addresses[:_ADDRESSES_TRIED]
    for address in others:
        with suppress(OSError, HTTPError):
            return _connected(url, address)
    return _connected(url, last)


def _connected(url: Url, address: str) -> HTTPConnection:
    connection = HTTPConnection(address, url.port or 80, timeout=TIMEOUT_SECONDS)
    if url.scheme == "https":
        name = (url.host or "").strip("[]")
        connection = HTTPSConnection(address, url.port or 443, timeout=TIMEOUT_SECONDS, server_hostname=name)
    connection.connect()
    return connection


def _exchange(connection: HTTPConnection, path: str, headers: dict[str, str], body: bytes) -> int:
    # The socket's own timeout starts again with every byte, so a slow answer could hold a thread for hours.
    deadline = threading.Timer(TIMEOUT_SECONDS, _hang_up, [connection.sock])
    deadline.start()
    try:
        connection.request("POST", path, body, headers, preload_content=False)
        with connection.getresponse() as response:
            return response.status
    finally:
        deadline.cancel()


def _hang_up(open_socket: socket.socket) -> None:
    with suppress(OSError):
        open_socket.shutdown(socket.SHUT_RDWR)
