"""Runs a plan's jobs on the workers of joblib's active back end."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Lock
from typing import Any

from joblib.parallel import Parallel, delayed, get_active_backend

from . import _core
from ._messages import FormatError
from ._options import Options

# How often the table is sent before a cluster that keeps losing it is given up.
ATTEMPTS = 3


class Work:
    """All that a worker needs. Dask sends it once, and each worker then makes its plan once."""

    # The threads of a worker wait for one plan, since each would hold a copy of the table.
    _planning = Lock()
    _plan: _core.Plan | None = None

    def __init__(self, data: _core.Data, outcome: str, compares: bool, options: Options, threads: int) -> None:
        self.packed, self.version = data.pack(), _core.VERSION
        self.outcome, self.compares, self.options, self.threads = outcome, compares, options, threads

    @property
    def plan(self) -> _core.Plan:
        if self.version != _core.VERSION:
            raise FormatError(f"a worker has markersift {_core.VERSION}; install {self.version} on every worker")
        with self._planning:
            if self._plan is None:
                settings = _core.Settings(self.outcome, self.compares, self.options)
                self._plan = _core.Plan(_core.Data.unpack(self.packed), settings, self.threads)
            return self._plan

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_plan"}

    def __sizeof__(self) -> int:
        # joblib has Dask keep an argument on the workers only if it is large.
        return self.packed.nbytes


def run_job(work: Work, job: int) -> tuple[int, bytes]:
    """One job's output."""
    return job, work.plan.run_job(job, work.threads)


def run_jobs(work: Work, n_jobs: int, progress: Callable[[float], None] | None) -> list[bytes]:
    """Every job's output."""
    outputs: dict[int, bytes] = {}
    can_stream = get_active_backend()[0].supports_return_generator
    for attempts_left in reversed(range(ATTEMPTS)):
        calls = [delayed(run_job)(work, job) for job in range(n_jobs) if job not in outputs]
        try:
            for job, output in Parallel(return_as="generator_unordered" if can_stream else "list")(calls):
                outputs[job] = output
                if progress:
                    progress(len(outputs) / n_jobs)
            break
        except CancelledError:
            # Dask repeats the jobs of a lost worker, but cancels them if the only copy of the table went with it.
            if not attempts_left:
                raise
    return list(outputs.values())
