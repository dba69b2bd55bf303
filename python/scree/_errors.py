"""The package's exception. It stands alone so that the extension can import it."""


class Error(ValueError):
    """A bad value, a stale handle or a damaged file. The message reads "place: cause"."""

    __module__ = "scree"
