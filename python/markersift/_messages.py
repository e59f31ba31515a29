"""Exceptions, warnings and progress, with options spelled as Python's keywords."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from typing import Any

from . import _core


class MarkersiftError(Exception):
    """The base of this package's exceptions."""


class SettingError(MarkersiftError, ValueError):
    """An option is unknown, out of range, or does not apply."""


class DataError(MarkersiftError, ValueError):
    """The data cannot be used as asked."""


class FormatError(MarkersiftError, ValueError):
    """A stored model or result is damaged, or from a newer release."""


class DataWarning(UserWarning):
    """A reason to doubt the data or the result."""


_WORDS = {name: words for name, _, _, words, _ in _core.options()}
SWITCHES = {name for name, *_, is_switch in _core.options() if is_switch} | {"any-scale", "force"}
# Text in quotes is the user's, and is matched only to be passed over.
_FLAG = re.compile(r'"[^"\n]*"|(?<![\w-])--(?P<name>[a-z][a-z0-9-]*)(?P<rest>:| "[^"\n]*"| [\w:%-]+(?:\.\d+)?)?')
_HINT = re.compile(r'(?<=no such option \(did you mean ")[\w-]+')


def respell(text: str, keywords: Mapping[str, str]) -> str:
    """Turns `--inner-folds 5` into `inner_folds=5`. `keywords` has the options that go by another name."""

    def keyword(match: re.Match[str]) -> str:
        name, rest = match["name"], match["rest"] or ""
        if name is None:
            return match[0]
        spelled, value = keywords.get(name, name.replace("-", "_")), rest.strip()
        if rest == ":":
            return f"{spelled}:"
        if name in SWITCHES:
            return f"{spelled}=True{rest}"
        if re.fullmatch(r'".*"|[\d.]+', value):
            return f"{spelled}={value}"
        if value in _WORDS.get(name, ()) or re.search(r"\d|^best$|^one-se$", value):
            return f'{spelled}="{value}"'
        return f"`{spelled}`{rest}"

    return _HINT.sub(lambda match: match[0].replace("-", "_"), _FLAG.sub(keyword, text))


@contextmanager
def respelled(keywords: Mapping[str, str]) -> Iterator[None]:
    """Respells the message of an error that passes through."""
    try:
        yield
    except (MarkersiftError, FileExistsError) as error:
        error.args = (respell(str(error), keywords),)
        raise


def tell(notes: Iterable[tuple[bool, str]], keywords: Mapping[str, str], *, quiet: bool) -> None:
    """Issues the warnings, and unless `quiet` prints the other notes."""
    for is_warning, text in notes:
        if is_warning:
            warnings.warn(respell(text, keywords), DataWarning, stacklevel=_depth_in_package())
        elif not quiet:
            print(f"note: {respell(text, keywords)}", file=sys.stderr)


def _depth_in_package() -> int:
    """The stack level of the user's call, for a warning to point at."""
    depth = 1
    while sys._getframe(depth).f_globals.get("__package__") == __package__:
        depth += 1
    return depth


@contextmanager
def progress_bar(*, quiet: bool) -> Iterator[Callable[[float], None] | None]:
    """Gives a function of the share that is done. A bar appears once the work has taken a second."""
    start = monotonic()
    bar: Any = None

    def show(done: float) -> None:
        nonlocal bar
        if bar is None and monotonic() - start > 1:
            from tqdm import tqdm

            layout = "{bar:40} {percentage:3.0f}%  about {remaining} left"
            bar = tqdm(total=1, initial=min(done, 1), bar_format=layout, leave=False, smoothing=0, mininterval=0.5)
        if bar is not None:
            bar.update(min(done, 1) - bar.n)

    try:
        yield None if quiet else show
    finally:
        if bar is not None:
            bar.close()
