"""The stages of a field's analyzer, and the overview of the index."""

from dataclasses import asdict
from typing import Any

from pydantic import Field

from lucenepy.corpus.corpus import Corpus
from lucenepy.explorer.commit import CommitContext
from lucenepy.explorer.parameters import AnalysisParameters, Parameters
from lucenepy.explorer.results import Result, Row
from lucenepy.index.maintenance.info import index_info
from lucenepy.util.deadline import poll_deadline

_MAX_TOKENS_PER_STAGE = 1000
_TOP_TERM_COUNT = 12


class Stage(Result):
    kind: str
    name: str
    text: str = Field(description="The text after the char filters up to this stage.")
    token_count: int
    tokens: list[Row] = Field(description="The attributes of up to 1,000 tokens.")


class Analysis(Result):
    field: str
    stages: list[Stage]


class FieldOverview(Result):
    name: str
    type: str
    stored: bool
    analyzer: str | None = Field(description="The components of a text field's analyzer.")
    documents: int
    terms: int
    tokens: int
    top_terms: list[tuple[Any, int]] = Field(
        description="The most frequent terms, with their occurrences in a text field, or else documents."
    )


class Overview(Result):
    name: str
    format: int
    documents: int
    deleted: int
    segment_count: int
    sizes: dict[str, int] = Field(description="Bytes by kind of file.")
    fields: list[FieldOverview]
    annotations: dict[str, list[str]] = Field(description="The annotations of each text field.")


def analyze_text(commit: CommitContext, parameters: AnalysisParameters) -> Analysis:
    """Return the tokens of `text` after each stage of a field's analyzer."""
    field = commit.schema.fields[commit.resolve_text_field(parameters.field)]
    analyzer = field.analyzer if parameters.chain == "index" else field.query_analyzer
    assert analyzer is not None
    stages = [
        Stage(
            kind=stage.kind,
            name=stage.name,
            text=stage.text,
            token_count=len(stage.tokens),
            tokens=[token._asdict() for token in stage.tokens[:_MAX_TOKENS_PER_STAGE]],
        )
        for stage in poll_deadline(analyzer.stages(parameters.text))
    ]
    return Analysis(field=field.name, stages=stages)


def describe_index(commit: CommitContext, _: Parameters) -> Overview:
    """Return the fields, sizes and most frequent terms of the index."""
    return commit.get_cached(Overview, lambda: _compute_overview(commit), lambda overview: 0)


def _compute_overview(commit: CommitContext) -> Overview:
    info = index_info(commit.path, _TOP_TERM_COUNT, fields=commit.schema.fields.keys() - commit.text_fields)
    fields = [
        _describe_text_field(commit, full_name)
        for name in poll_deadline(commit.text_fields)
        for full_name in (name, *commit.schema.fields[name].subfields)
    ]
    return Overview(
        name=commit.path.name,
        format=info.format,
        documents=info.documents,
        deleted=info.deleted,
        segment_count=len(info.segments),
        sizes=info.sizes,
        fields=[*fields, *(FieldOverview(**asdict(field)) for field in info.fields)],
        annotations=commit.annotations,
    )


def _describe_text_field(commit: CommitContext, name: str) -> FieldOverview:
    """Rank the terms by their occurrences, since hundreds of them occur in every book."""
    field, corpus = commit.schema.resolve(name)[0], Corpus(commit.searcher, name)
    assert field.analyzer is not None
    return FieldOverview(
        name=name,
        type=field.type.name,
        stored=field.stored,
        analyzer=" → ".join(component.name for component in field.analyzer.components),
        documents=commit.searcher.collection_statistics(name).doc_count,
        terms=corpus.term_count,
        tokens=corpus.token_count,
        top_terms=[(word.terms[0], word.count) for word in corpus.count_ngrams(1, _TOP_TERM_COUNT)],
    )
