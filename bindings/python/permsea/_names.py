"""What people read in place of ids."""

import pandas as pd


def renamings(ids: list[str], shown: list[str]) -> dict[str, str]:
    """`shown` is empty if there are only ids."""
    return {one: name for one, name in zip(ids, shown, strict=False) if name != one}


def with_titles(rows: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    return rows.assign(set=[titles.get(name, name) for name in rows["set"]])
