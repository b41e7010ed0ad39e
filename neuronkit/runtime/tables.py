"""A pandas Series or DataFrame as plain data that keeps its labels."""

import sys
from typing import Any

import numpy as np

TABLE_KEY = "__table__"
SERIES_COLUMN = "values"


class Table(dict[str, Any]):
    """`index` and `columns` are lists of labels, and `data` has one array or list per column.

    NumPy converts it to an array of its values, so it also passes where an array is expected.
    """

    @property
    def kind(self) -> str:
        return str(self[TABLE_KEY])

    @property
    def is_valid(self) -> bool:
        match self:
            case {"index": list(index), "columns": list(columns), "data": list(data)}:
                return (
                    isinstance(self[TABLE_KEY], str)
                    and (self.kind == "DataFrame" or (self.kind == "Series" and len(data) == 1))
                    and len(data) == len(columns)
                    and all(isinstance(column, list | np.ndarray) for column in data)
                    and all(getattr(column, "ndim", 1) == 1 for column in data)
                    and all(len(column) == len(index) for column in data)
                )
        return False

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        is_numeric = all(isinstance(column, np.ndarray) for column in self["data"])
        array = np.array(self["data"], dtype or (None if is_numeric else object))
        return array[0] if self.kind == "Series" else array.T


def is_pandas_table(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def convert_pandas_table(value: Any) -> Table:
    """The cells of a column that is not numeric are left as they are. Missing ones are None."""
    is_series = value.ndim == 1
    columns = [value] if is_series else [column for _, column in value.items()]
    return Table(
        {TABLE_KEY: "Series" if is_series else "DataFrame"},
        index=_list_cells(value.index),
        columns=[SERIES_COLUMN] if is_series else _list_cells(value.columns),
        data=[_convert_column(column) for column in columns],
    )


def _convert_column(column: Any) -> Any:
    if column.dtype.kind not in "biuf":
        return _list_cells(column)
    return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()


def _list_cells(cells: Any) -> list[Any]:
    pandas = sys.modules["pandas"]

    def convert_cell(cell: Any) -> Any:
        if isinstance(cell, tuple):  # a label of a MultiIndex
            return [convert_cell(part) for part in cell]
        if isinstance(cell, pandas.Interval | pandas.Period):
            return str(cell)
        return None if pandas.isna(cell) is True else cell

    return [convert_cell(cell) for cell in cells.tolist()]
