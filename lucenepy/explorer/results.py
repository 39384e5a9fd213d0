"""The base of the calls' results, and the table that most of them return."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from lucenepy.display.csv_format import write_csv

type Row = dict[str, Any]


class Result(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="strings", ser_json_bytes="hex")


class Table(Result):
    """One page of rows."""

    columns: list[str]
    rows: list[Row]
    total: int | None = Field(default=None, description="The number of rows on all pages, if it is known.")
    has_more: bool = Field(description="Whether a higher `offset` has rows.")
    token_count: int | None = Field(default=None, description="The size of the corpus, if it was counted.")

    def to_csv(self) -> str:
        buffer = io.StringIO()
        write_csv(buffer, self.columns, map(self.get_csv_record, self.rows))
        return buffer.getvalue()

    def get_csv_record(self, row: Row) -> Sequence[object]:
        return [row[name] for name in self.columns]


def build_rows(columns: Sequence[str], records: Iterable[Sequence[Any]]) -> list[Row]:
    return [dict(zip(columns, record, strict=True)) for record in records]
