"""The character offsets of a document's indexed annotations, and of its speech."""

from collections.abc import Sequence

import numpy as np

from lucenepy.analysis.annotated_text import Span
from lucenepy.document.schema import Field
from lucenepy.errors import ArgumentError
from lucenepy.reader.annotations import get_annotation_reader, list_annotation_names
from lucenepy.search.context import SearchContext
from lucenepy.search.highlight.reanalysis import FieldTokens, analyze_values
from lucenepy.search.weight import make_single_doc_array


def locate_annotations(
    context: SearchContext, doc_id: int, field_name: str, values: Sequence[str]
) -> dict[str, list[Span]]:
    """Return the spans by annotation, each from its first token to its last, as offsets into `values`."""
    field, _ = context.schema.resolve(field_name)
    if field.analyzer is None or not (names := list_annotation_names(context.snapshot, field)):
        return {}
    tokens = analyze_values(field, values)
    return {name: locate_spans(context, doc_id, field, name, tokens) for name in names}


def locate_spans(
    context: SearchContext, doc_id: int, field: Field, name: str, tokens: FieldTokens
) -> list[Span]:
    """Return the spans of the annotation `name`, given all `tokens` of the document's field."""
    reader, positions = get_annotation_reader(context.snapshot, field, name), tokens.positions
    _, first_positions, last_positions, label_ids = reader.read_spans(make_single_doc_array(doc_id))
    if not np.isin([first_positions, last_positions], positions).all():
        raise ArgumentError(f"text differs from the text that was indexed in field {field.name!r}")
    starts = tokens.get_offsets(positions.searchsorted(first_positions))[0]
    ends = tokens.get_offsets(positions.searchsorted(last_positions, "right") - 1)[1]
    labels = [reader.labels[label_id] for label_id in label_ids.tolist()]
    return list(zip(starts.tolist(), ends.tolist(), labels, strict=True))


def locate_speech(tokens: FieldTokens) -> list[Span]:
    """Return the spans of speech, given `tokens` with dialogue flags."""
    if (speech := tokens.batch.text.speech_spans) is not None:  # these include the quotation marks
        bounds = speech.bounds + tokens.text_offsets[:-1].repeat(np.diff(speech.bound_starts))
        starts, ends = bounds[::2], bounds[1::2]
    else:
        edges = np.flatnonzero(np.diff(tokens.batch.spoken, prepend=False, append=False))
        starts, ends = tokens.get_offsets(edges[::2])[0], tokens.get_offsets(edges[1::2] - 1)[1]
    return [(start, end, "") for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
