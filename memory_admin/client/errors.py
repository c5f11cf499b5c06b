class MemoryAdminError(Exception):
    """A call did not succeed. The message names the cause."""


class Refused(MemoryAdminError):
    """The request itself was at fault, so sending it again will not help."""

    def __init__(self, detail: str, status: int) -> None:
        super().__init__(detail, status)
        self.detail = detail
        self.status = status

    def __str__(self) -> str:
        return self.detail


class Unavailable(MemoryAdminError):
    """The server could not be reached, took too long, was over its rate or failed."""
