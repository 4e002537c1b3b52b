"""The ways in which a start or a pass ends early."""


class StartupError(Exception):
    """The controller cannot start. The message is for the user."""


class LeaseLost(Exception):
    """Another replica may be leading, so this one must end."""


class Stale(Exception):
    """A decision rested on an outdated object. The cache is newer now, so decide again at once."""


class ApiError(Exception):
    """A request failed. `status` is None when no reply came."""

    def __init__(self, status: int | None, message: str) -> None:
        super().__init__(f"{status or 'no reply'}: {message}")
        self.status = status

    @property
    def invalid(self) -> bool:
        """Whether the same request would be refused again. A webhook may change its mind, so is excepted."""
        return self.status in (400, 413, 422) and "admission webhook" not in str(self)

    @property
    def namespace_is_going(self) -> bool:
        return self.status == 403 and "because it is being terminated" in str(self)

    @property
    def casts_doubt(self) -> bool:
        """Whether the write may have been applied, or the object is not what the cache says."""
        return self.status is None or self.status in (404, 409) or self.status >= 500
