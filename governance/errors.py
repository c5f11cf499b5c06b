"""Refusals. Each interface shows the message as it is, so it names the cause and never quotes memory text."""


class Refusal(Exception):
    status = 400


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Invalid(Refusal):
    status = 422


class RateLimited(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503
