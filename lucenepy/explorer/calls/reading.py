"""One section of a document, with its speech, speakers and matches."""

from bisect import bisect_right
from typing import Any

from pydantic import Field

from lucenepy.corpus.document_text import DocumentText
from lucenepy.errors import ArgumentError, NotFoundError
from lucenepy.explorer.commit import CommitContext, get_title
from lucenepy.explorer.parameters import ReadParameters, Scope
from lucenepy.explorer.results import Result
from lucenepy.explorer.selection import Selection

_CHARACTERS_PER_CACHED_ROW = 200


class SectionEntry(Result):
    chapter: str | None
    part: int = Field(description="The section's number in its chapter. A long chapter has several.")
    start: int
    end: int
    match_count: int


class Reading(Result):
    id: Any = Field(description="The id of the document, or of the book in an index of paragraphs.")
    title: str
    fields: dict[str, Any] = Field(description="The stored fields, except that of `text`.")
    sections: list[SectionEntry] = Field(default=[], description="Empty if the text is not stored.")
    section: int = Field(default=1, description="The number of the section in `text`, from 1.")
    text: str = ""
    annotations: dict[str, list[tuple[int, int, str]]] = Field(
        default={},
        description="The start, end and label of each span of `dialogue`, `speaker`, `match` and so on.",
    )
    target: int | None = Field(default=None, description="The offset in `text` that `at` refers to.")


def read_document(commit: CommitContext, parameters: ReadParameters) -> Reading:
    """Read a document by chapter. The occurrences of `q` are the spans of the annotation `match`."""
    selection, id = Selection(commit, parameters), _parse_id(commit, parameters.id)
    if not commit.text_fields or not commit.has_stored_text(selection.text_field):
        if (document := commit.searcher.get(id)) is None:
            raise NotFoundError(f"no document has the id {id!r:.200}")
        return Reading(id=id, title=get_title(document, id), fields=dict(document))
    text = commit.get_cached(
        parameters.model_dump_json(include={"id", *Scope.model_fields}),
        lambda: selection.create_corpus(ignore_subfield=True).open_text(id, selection.parsed_query),
        lambda text: text.length // _CHARACTERS_PER_CACHED_ROW,
    )
    offset = None if parameters.at is None else text.origin + parameters.at
    if offset is None and parameters.section is None:
        offset = text.origin or next(iter(text.match_offsets), None)
    number = parameters.section or _find_section_number(text, offset or 0)
    if number > len(text.sections):
        raise NotFoundError(f"section must be at most {len(text.sections)}, got {number}")
    section = text.sections[number - 1]
    passage = text.read(section.start, section.end)
    fields = {name: text.fields[name] for name in text.fields if name != selection.text_field}
    target = offset - section.start if offset is not None and section.start <= offset < section.end else None
    return Reading(
        id=text.id,
        title=get_title(text.fields.get_short_fields(), text.id),
        fields=fields,
        sections=[SectionEntry(**entry._asdict()) for entry in text.sections],
        section=number,
        text=str.__str__(passage),
        annotations={name: list(spans) for name, spans in passage.annotations.items()},
        target=target,
    )


def _parse_id(commit: CommitContext, id: str) -> Any:
    if commit.schema.id_field is not None:
        return commit.schema.fields[commit.schema.id_field].validate_value(id)
    try:
        return int(id)
    except ValueError:
        raise ArgumentError(
            f"id must be a document number, as the index has no id_field, got {id!r:.80}"
        ) from None


def _find_section_number(text: DocumentText, offset: int) -> int:
    return bisect_right(text.sections, offset, key=lambda section: section.start)
