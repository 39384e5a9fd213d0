"""The query parameters of each view, with their limits."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_TEXT_LENGTH = 2000
MAX_ROWS = 50_000
MAX_SEARCH_OFFSET = 10_000

Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _omit_blank_values(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A form submits its empty inputs, which stand for the defaults."""
        return {
            name: [item for item in value if item] if isinstance(value, list) else value
            for name, value in values.items()
            if value != ""
        }


class Scope(Parameters):
    """The query and the part of the index that it runs on. Links between views keep these parameters."""

    q: Text = Field("", description="A query string.")
    subfield: Literal["dialogue", "narration"] | None = Field(None, alias="in")
    speaker: Text = Field("", description="Match only this character's speech.")
    chapter: Text = Field("", description="Match only in this chapter.")
    filter: Text = Field("", description="A query that the documents must match.")
    facet: list[Text] = Field([], max_length=50, description="A selected value, as `field:value`.")
    field: Text = Field("", description="A text field, instead of the default.")


class SearchParameters(Scope):
    sort: Text = Field("", description="A field, or `-field` for descending order. The default is the score.")
    limit: int = Field(10, ge=0, le=100)
    offset: int = Field(0, ge=0, le=MAX_SEARCH_OFFSET)
    after: str = Field("", max_length=30_000, description="The `cursor` of the previous page.")
    facet_limit: int = Field(12, ge=0, le=1000, description="The number of values of each facet.")
    explain: bool = Field(False, description="Add each score's explanation. The page always has them.")


class ReadParameters(Scope):
    id: str = Field("", max_length=30_000, description="The id of a document, or of a book of paragraphs.")
    section: int | None = Field(None, ge=1, description="The default has `at`, or else the first match.")
    at: int | None = Field(None, ge=0, description="A character offset in the document.")


class TableParameters(Scope):
    limit: int = Field(50, ge=0, le=MAX_ROWS)
    offset: int = Field(0, ge=0, le=MAX_ROWS)

    def select_page[Row](self, rows: list[Row]) -> list[Row]:
        return rows[self.offset : self.row_limit]

    def has_next_page(self, row_count: int) -> bool:
        return self.row_limit < min(row_count, MAX_ROWS)

    @property
    def row_limit(self) -> int:
        """The number of rows up to the end of the page."""
        return min(self.offset + self.limit, MAX_ROWS)


class ConcordanceParameters(TableParameters):
    sort: list[Text] = Field(
        [], max_length=5, description="`L1` to `L9`, `R1` to `R9`, `match`, an annotation or a stored field."
    )
    width: int = Field(60, ge=0, le=300, description="The characters on each side.")


class DispersionParameters(TableParameters):
    limit: int = Field(20, ge=0, le=1000)


class FrequencyParameters(TableParameters):
    by: list[Text] = Field([], max_length=3, description="`book`, a field or an annotation.")
    sort: Literal["count", "rate"] = "count"
    min_token_count: int = Field(0, ge=0, le=10**9, description="Omit smaller groups, whose rates are noisy.")


class TermParameters(TableParameters):
    min_count: int = Field(1, ge=1, le=10**9)


class CollocateParameters(TermParameters):
    left: int = Field(4, ge=0, le=100, description="The positions before the query.")
    right: int = Field(4, ge=0, le=100, description="The positions after the query.")
    sort: Literal["log_likelihood", "log_dice", "mutual_information", "count"] = "log_likelihood"


class KeywordParameters(TermParameters):
    against: Literal["unrestricted", "other_subfield", "other_documents"] | None = Field(
        None, description="The reference corpus. The default is the first of these that applies."
    )


class NgramParameters(TermParameters):
    n: int = Field(1, ge=1, le=10, description="The number of terms. 1 is a word list.")


class AnalysisParameters(Parameters):
    text: Text = ""
    field: Text = Field("", description="A text field. The default is the main one.")
    chain: Literal["index", "query"] = Field("index", description="Which of the field's analyzers to run.")
