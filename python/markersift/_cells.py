"""An AnnData as a table with its sample sheet, and the sums of its cells by donor."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._annotations import aligned, for_each_sample
from ._messages import DataError, setting_error
from ._tables import NamedMatrix

SYMBOLS = ("gene_symbols", "gene_symbol", "symbol", "feature_name", "gene_name")


def is_anndata(X: Any) -> bool:
    anndata = sys.modules.get("anndata")
    return anndata is not None and isinstance(X, anndata.AnnData)


def unpack(X: Any, layer: str | None) -> tuple[NamedMatrix, pd.DataFrame]:
    """The values of `X`, or of its `layer`, and its `obs`."""
    layers = [name for name in X.layers if name is not None]
    if layer not in (None, *layers) or (layer is None and X.X is None):
        raise setting_error("measure", f"name one of the AnnData's layers, {layers}")
    values = X.X if layer is None else X.layers[layer]
    # An AnnData may be backed by its file.
    values = values.to_memory() if hasattr(values, "to_memory") else values
    symbols = next((list(map(str, X.var[name])) for name in SYMBOLS if name in X.var), None)
    table = NamedMatrix(values if sparse.issparse(values) else np.asarray(values), X.obs_names, [*X.var_names], symbols)
    return table, X.obs


def with_sheet(obs: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """`obs`, with the columns of `sheet` beside or in place of its own."""
    return obs.assign(**dict(aligned(for_each_sample(sheet, obs.index), obs.index, "samples").items()))


def summed(
    cells: NamedMatrix, obs: pd.DataFrame, by: Sequence[str], needed: Sequence[str]
) -> tuple[NamedMatrix, pd.DataFrame]:
    """A sample for each value of the columns `by`, and what is true of all its cells. The `needed` columns must be."""
    columns = {str(name).lower(): name for name in obs.columns}
    keys = [name if name in obs else columns.get(name.lower()) for name in by]
    if None in keys:
        raise setting_error("sum-by", f'there is no column "{by[keys.index(None)]}" in obs; there are {[*obs.columns]}')
    counts = cells.values.data if sparse.issparse(cells.values) else cells.values[:100]
    if (counts[:100_000] < 0).any() or np.mean(counts[:100_000] % 1 != 0) > 0.5 * np.mean(counts[:100_000] != 0):
        raise setting_error("sum-by", "it adds raw counts, and these values are none; name their layer as measure")
    if (n_unknown := obs[keys].isna().any(axis=1).sum()) > 0:
        raise DataError(f"{n_unknown} cells have no value of {keys}; give them one, or leave them out")

    groups = obs.groupby([obs[key] for key in keys], observed=True)
    is_settled = groups.nunique(dropna=False).max() <= 1
    for name in (columns[name.lower()] for name in needed if name.lower() in columns):
        if not is_settled.get(name, True):
            raise setting_error("sum-by", f'the cells of one sample differ in "{name}"; sum by {[*keys, name]}')
    codes = groups.ngroup().to_numpy()
    ones = np.ones(len(codes), np.result_type(cells.values.dtype, np.float32))
    members = sparse.csr_array((ones, (codes, np.arange(len(codes)))))
    sheet = obs.iloc[np.unique(codes, return_index=True)[1]].drop(columns=is_settled.index[~is_settled])
    sheet.index = pd.Index(["_".join(map(str, row)) for row in sheet[keys].itertuples(index=False)])
    return replace(cells, values=members @ cells.values, index=sheet.index), sheet
