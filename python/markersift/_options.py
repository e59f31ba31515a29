"""Keywords as the command line's options. Their names, defaults and checks are the core's."""

import inspect
import os
import textwrap
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from . import _core
from ._messages import setting_error

Options = list[tuple[str, str]]
SWITCHES = {name for name, *_, is_switch in _core.options() if is_switch}


def as_text(keywords: Mapping[str, Any]) -> Options:
    """What one would type. None leaves an option at its default, and a list or a range gives it repeatedly."""
    options = []
    for keyword, given in keywords.items():
        name = keyword.replace("_", "-")
        if given is None or (name in SWITCHES and (given is False or given is np.False_)):
            continue
        if name == "merge" and isinstance(given, Mapping):
            given = [f"{new}={'+'.join(map(str, as_list(old)))}" for new, old in given.items()]
        values = as_list(given)
        if not values:
            raise setting_error(name, "give at least one value")
        if any(value is None for value in values):
            raise setting_error(name, 'a list cannot hold None; the word is "none"')
        options += [(name, _typed(name, value)) for value in values]
    return options


def _typed(name: str, value: Any) -> str:
    # scikit-learn writes a share of the features as a float.
    is_share = name == "drop" and isinstance(value, float | np.floating) and 0 < value < 1
    return f"{100 * value:g}%" if is_share else str(value)


def as_list(given: Any) -> list[Any]:
    """None as no item, and a single value as one."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def thread_count(n_jobs: Any, keyword: str) -> int:
    """As scikit-learn counts: -1 is every core, and -2 all but one. The core takes 0 for every core."""
    if not isinstance(n_jobs, Integral) or n_jobs == 0 or int(n_jobs) > 1024:
        raise setting_error(keyword, "use 1 to 1,024, or -1 for every core")
    count = int(n_jobs)
    return count if count > 0 else 0 if count == -1 else max(1, (os.cpu_count() or 1) + 1 + count)


def document(target: Any, keywords: Mapping[str, str], only: Iterable[str] | None = None) -> None:
    """Ends the docstring of `target` with the core's help for every option, or for the keywords `only`."""
    lines = [inspect.cleandoc(target.__doc__ or ""), "", "Options", "-------"]
    for name, help, default, words, _ in _core.options():
        keyword = keywords.get(name, name.replace("-", "_"))
        if only is None or keyword in only:
            facts = [f"{{{', '.join(map(repr, words))}}}"] if words else []
            facts += [f"default {default}"] if default else []
            lines.append(f"{keyword} : {', '.join(facts) or 'optional'}")
            lines += textwrap.wrap(help, 100, initial_indent="    ", subsequent_indent="    ")
    target.__doc__ = "\n".join(lines)
