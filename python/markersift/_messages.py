"""Exceptions, warnings and progress, with options spelled as Python's keywords."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any

Message = list[tuple[str, str, str]]
"""The parts of a message: each one's kind, its words or an option's name, and an option's value."""

# Names come from the user's table, and must not drive the terminal.
CONTROLS = {code: " " for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) != "\n"}
# A log gets no more lines of progress than one in this many seconds.
PAUSE = 5


def spell(message: Message, keywords: Mapping[str, str]) -> str:
    """`message` with options as keywords. `keywords` has those that go by another name."""

    def part(place: int, kind: str, text: str, value: str) -> str:
        keyword = keywords.get(text, text.replace("-", "_"))
        match kind:
            case "option":
                return f"`{keyword}`" if place else keyword
            case "switch":
                return f"{keyword}=True"
            case "setting":
                return f"{keyword}={value}" if value.replace(".", "", 1).isdecimal() else f'{keyword}="{value}"'
        return text

    return "".join(part(place, *each) for place, each in enumerate(message)).translate(CONTROLS)


class Spelled(Exception):
    """An exception whose message may name options."""

    def __init__(self, message: str | Message) -> None:
        self.parts = [("text", message, "")] if isinstance(message, str) else message
        super().__init__(spell(self.parts, {}))


class MarkersiftError(Spelled):
    """The base of this package's exceptions."""


class SettingError(MarkersiftError, ValueError):
    """An option is unknown, out of range, or does not apply."""


class DataError(MarkersiftError, ValueError):
    """The data cannot be used as asked."""


class FormatError(MarkersiftError, ValueError):
    """A stored model or result is damaged, or from a newer release."""


class ResultExistsError(Spelled, FileExistsError):
    """A folder already holds a result."""


class DataWarning(UserWarning):
    """A reason to doubt the data or the result."""


def setting_error(option: str, problem: str) -> SettingError:
    """An error in one option, which goes by its command-line name."""
    return SettingError([("option", option, ""), ("text", f": {problem}", "")])


@contextmanager
def respelled(keywords: Mapping[str, str]) -> Iterator[None]:
    """Spells the options of an error that passes through with `keywords`."""
    try:
        yield
    except Spelled as error:
        error.args = (spell(error.parts, keywords),)
        raise


def tell(notes: Iterable[tuple[bool, Message]], keywords: Mapping[str, str], *, quiet: bool) -> None:
    """Issues the warnings, and unless `quiet` prints the other notes."""
    for is_warning, message in notes:
        if is_warning:
            warnings.warn(spell(message, keywords), DataWarning, stacklevel=_depth_in_package())
        elif not quiet:
            print(f"note: {spell(message, keywords)}", file=sys.stderr)


def _depth_in_package() -> int:
    """The stack level of the user's call, for a warning to point at."""
    depth = 1
    while sys._getframe(depth).f_globals.get("__package__") == __package__:
        depth += 1
    return depth


@contextmanager
def progress_bar(*, quiet: bool) -> Iterator[Callable[[float], None] | None]:
    """Gives a function of the share that is done. A bar appears once the work has taken a second; a log gets lines."""
    start = last_line = monotonic()
    bar: Any = None

    def draw(done: float) -> None:
        nonlocal bar
        if bar is None and monotonic() - start > 1:
            from tqdm import tqdm

            layout = "{bar:40} {percentage:3.0f}%  about {remaining} left"
            bar = tqdm(total=1, initial=min(done, 1), bar_format=layout, leave=False, smoothing=0, mininterval=0.5)
        if bar is not None:
            bar.update(min(done, 1) - bar.n)

    def log(done: float) -> None:
        nonlocal last_line
        if (now := monotonic()) - last_line > PAUSE and 0 < done < 1:
            last_line, left = now, timedelta(seconds=round((now - start) * (1 - done) / done))
            print(f"{done:.0%} done, about {left} left", file=sys.stderr)

    try:
        yield None if quiet else draw if _can_redraw(sys.stderr) else log
    finally:
        if bar is not None:
            bar.close()


def _can_redraw(stream: Any) -> bool:
    """Whether `stream` is a terminal, or a notebook's output."""
    return type(stream).__module__.startswith("ipykernel") or (hasattr(stream, "isatty") and stream.isatty())
