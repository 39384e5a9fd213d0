"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
lazy import yaml

from lucenepy.errors import ArgumentError
lazy from lucenepy.search.annotations.restriction import Within


class SubfieldName(StrEnum):
    dialogue = "dialogue"
    narration = "narration"


QUERY_HELP = """Lucene's syntax, as in '"good morning" AND author:austen'. Put -- before a leading minus."""

# These are assignments because Typer does not unwrap `type` aliases.
QueryArgument = Annotated[list[str], typer.Argument(metavar="QUERY", help=QUERY_HELP)]
IndexOption = Annotated[
    Path, typer.Option("--index", "-i", metavar="DIR", envvar="LUCENEPY_INDEX", help="The index directory.")
]
IndexArgument = Annotated[Path | None, typer.Argument(metavar="DIR", help="The index directory.")]
OptionalIndexOption = Annotated[
    Path | None,
    typer.Option("--index", "-i", metavar="DIR", envvar="LUCENEPY_INDEX", help="The same as DIR."),
]
ConfigOption = Annotated[
    str | None,
    typer.Option("--config", "-c", metavar="FILE", help="A YAML configuration, or a preset's name."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")]
SubfieldOption = Annotated[
    SubfieldName | None,
    typer.Option("--in", case_sensitive=False, help="The subfield to search for terms without a field."),
]
FiltersOption = Annotated[
    list[str] | None,
    typer.Option(
        "--filter", metavar="QUERY", help="Must match, but does not affect scores. May be repeated."
    ),
]
FieldsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="NAME", help="Search this field instead of the default fields. May be repeated."
    ),
]
AllWordsOption = Annotated[
    bool, typer.Option("--all", help="Require every word: the default operator is AND.")
]
LenientOption = Annotated[
    bool, typer.Option("--lenient", help="Search for the words of a query that does not parse.")
]
SpeakerOption = Annotated[
    list[str] | None,
    typer.Option("--speaker", metavar="NAME", help="Match only this character's speech. May be repeated."),
]
ChapterOption = Annotated[
    list[str] | None,
    typer.Option("--chapter", metavar="NUMBER", help="Match only in this chapter. May be repeated."),
]
WithinOption = Annotated[
    list[str] | None,
    typer.Option(
        "--within", metavar="NAME[=LABEL]", help="Match only inside an annotation's spans. May be repeated."
    ),
]


def build_within(
    speakers: list[str] | None, chapters: list[str] | None, conditions: list[str] | None
) -> Within | None:
    """Return the argument `within` for the values of --speaker, --chapter and --within."""
    labels_by_name = {
        name: [*labels] for name, labels in [("speaker", speakers), ("chapter", chapters)] if labels
    }
    unlabelled_names = []
    for condition in conditions or ():
        name, equals_sign, label = condition.partition("=")
        if equals_sign:
            labels_by_name.setdefault(name, []).append(label)
        else:
            unlabelled_names.append(name)
    return {**dict.fromkeys(unlabelled_names, True), **labels_by_name} or None


def resolve_index_directory(directory_argument: Path | None, directory_option: Path | None) -> Path:
    """Return the index directory of a command that accepts it as an argument or with --index."""
    if (index_directory := directory_argument or directory_option) is None:
        raise typer.BadParameter("the index directory is required", param_hint="--index")
    return index_directory


def parse_component_entry(option: str, source_text: str) -> str | dict[str, object]:
    """Parse the value of an `option` that names a component, which is YAML as in a configuration file."""
    try:
        # BaseLoader constructs only strings, lists and dicts.
        entry: str | dict[str, object] = yaml.load(source_text, yaml.BaseLoader)
    except yaml.YAMLError, RecursionError:
        raise ArgumentError(
            f"{option} must be a name or a mapping such as 'name: {{parameter: 0.9}}', got {source_text!r}"
        ) from None
    return entry
