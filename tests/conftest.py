"""Small seeded tables, and the command."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

# Without it scikit-learn skips one of its checks.
os.environ["SCIPY_ARRAY_API"] = "1"

ROOT = Path(__file__).parent.parent
MARKERS = {"g0", "g1", "g2"}


def make_study(n_samples=60, n_features=40, seed=0):
    """Three classes in turn. Each of the first three features marks one of them."""
    values = np.random.default_rng(seed).normal(size=(n_samples, n_features))
    classes = np.arange(n_samples) % 3
    values[np.arange(n_samples), classes] += 4
    X = pd.DataFrame(values.round(3), index=[f"s{row}" for row in range(n_samples)]).add_prefix("g")
    # Python and the core sort these differently.
    return X, pd.Series(np.array(["b", "C", "a"])[classes], index=X.index, name="kind")


@pytest.fixture
def study():
    return make_study()


def command(*words):
    return subprocess.run(["markersift", *map(str, words)], capture_output=True, text=True, check=False)


def found(result):
    """All that a run recorded, but for the call's wording and where the table came from."""
    return result.record | {"command": None, "input": result.record["input"] | {"source": None}}
