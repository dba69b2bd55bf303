"""The package's exception. It stands alone so that the extension can import it."""

from typing import Literal, get_args

ErrorCode = Literal["bad_value", "stale_handle", "unsuitable", "limit_passed", "bad_file", "input_output"]


class Error(ValueError):
    """A call was refused. The message reads "place: cause", and `code` says what kind of failure it is."""

    __module__ = "scree"

    def __init__(self, *args: object, code: ErrorCode = "bad_value") -> None:
        super().__init__(*args)
        self.code = code


def from_engine(message: str, code: int) -> Error:
    return Error(message, code=get_args(ErrorCode)[code - 1])
