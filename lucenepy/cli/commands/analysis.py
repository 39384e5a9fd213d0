"""The commands `analyze`, `plugins`, `schema` and `convert`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from lucenepy.cli.options import ConfigOption, JsonOption
from lucenepy.cli.output import (
    apply_style,
    escape_lines,
    escape_value,
    print_error,
    print_json,
    print_notice,
    print_output,
    print_table,
)
from lucenepy.errors import ArgumentError
lazy from lucenepy.analysis.analyzer import Analyzer
lazy from lucenepy.analysis.presets import find_preset_path, list_preset_names
lazy from lucenepy.analysis.results import AnalysisStage
lazy from lucenepy.config.mappings import describe_unknown_name
lazy from lucenepy.config.yaml_loader import load_yaml
lazy from lucenepy.convert.files import convert_file
lazy from lucenepy.index.config import ConfigSource, load_config
lazy from lucenepy.index.config_reference import build_configuration_schema, format_component_help
lazy from lucenepy.index.index import Index
lazy from lucenepy.registry import registry


def run_analyze(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - to read it from stdin.")],
    config: ConfigOption = None,
    analyzer_name: Annotated[
        str | None,
        typer.Option(
            "--analyzer",
            "-a",
            metavar="NAME",
            help="A preset, or an analyzer or field of the configuration. By default, that of the body.",
        ),
    ] = None,
    index_directory: Annotated[
        Path | None, typer.Option("--index", "-i", metavar="DIR", help="Use this index's configuration.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the tokens after each stage of an analyzer."""
    if config and index_directory:
        raise typer.BadParameter("cannot be used with --index", param_hint="--config")
    analyzer = _select_analyzer(config, index_directory, analyzer_name)
    for stage in analyzer.stages(sys.stdin.read() if text == "-" else text):
        if as_json:
            print_json(stage._asdict() | {"tokens": [token._asdict() for token in stage.tokens]})
        else:
            _print_stage(stage)


def run_plugins(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Show this component's help.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the components, and the plugin that provides each.

    A plugin that fails to load is reported, and the others are listed.
    """
    components = registry.list_components() + registry.list_file_readers()
    for failure in registry.failures.values():
        print_error(failure)
    selected_components = [
        component for component in components if name is None or component.name.casefold() == name.casefold()
    ]
    if not selected_components:
        raise ArgumentError(
            describe_unknown_name("component", name, [component.name for component in components])
        )
    if as_json:
        for component in selected_components:
            attributes = {
                key: getattr(component, key) for key in ("name", "kind", "plugin", "version", "help")
            }
            print_json(attributes | {"parameters": [parameter.name for parameter in component.parameters]})
    elif name:
        print_output(escape_lines("\n".join(map(format_component_help, selected_components))))
    else:
        print_table(
            [
                component.name,
                component.kind.replace("_", " "),
                component.plugin,
                component.help.partition("\n")[0],
            ]
            for component in selected_components
        )


def run_schema() -> None:
    """Print a JSON Schema of the YAML configuration, for editors."""
    print_output(json.dumps(build_configuration_schema(), indent=2))


def run_convert(
    source: Annotated[
        Path, typer.Argument(metavar="FILE", help="schema.xml, managed-schema, or JSON settings.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this new file.")
    ] = None,
) -> None:
    """Convert a Solr schema or Elasticsearch's settings to YAML.

    Settings that cannot be converted are listed in the YAML's comments and as warnings.
    """
    conversion = convert_file(source)
    yaml_text = conversion.to_yaml()
    if output:
        with output.open("x", encoding="utf-8") as file:
            file.write(yaml_text)
    elif sys.stdout.isatty():
        print_output(escape_lines(yaml_text.rstrip("\n")))
    else:  # a configuration is UTF-8 in any locale
        sys.stdout.buffer.write(yaml_text.encode())
    for omission in conversion.omissions:
        print_notice(f"warning: {omission}")


def _select_analyzer(config: str | None, index_directory: Path | None, name: str | None) -> Analyzer:
    if index_directory:
        with Index.open(index_directory) as index:
            analyzers = _load_analyzers(index.config)
    elif config:
        analyzers = _load_analyzers(config)
    else:
        return Analyzer.from_config(name or "dialogue")
    if name is None:
        if not analyzers:
            raise ArgumentError("the configuration has no analyzer")
        name = "body" if "body" in analyzers else next(iter(analyzers))
    if name not in analyzers and not find_preset_path(name):
        raise ArgumentError(describe_unknown_name("analyzer", name, [*analyzers, *list_preset_names()]))
    return analyzers.get(name) or Analyzer.from_config(name)


def _load_analyzers(source: ConfigSource) -> dict[str, Analyzer]:
    """Return the analyzers of `source` by field name, default fields first, and by analyzer name."""
    if isinstance(source, str) and not find_preset_path(source) and Path(source).is_file():
        data, location = load_yaml(source)
        chains = data.get("analyzers") if isinstance(data, dict) and "fields" not in data else None
        if isinstance(chains, dict):  # a file with analyzers and no fields is valid for this command only
            return {
                name: Analyzer.from_config(chain, location / "analyzers" / name)
                for name, chain in chains.items()
            }
    config = load_config(source)
    schema = config.schema
    fields = [*(schema.resolve(name)[0] for name in schema.default_fields), *schema.fields.values()]
    return {field.name: field.analyzer for field in fields if field.analyzer} | dict(config.analyzers)


def _print_stage(stage: AnalysisStage) -> None:
    print_output(f"{apply_style(escape_value(stage.name), bold=True)} ({stage.kind.replace('_', ' ')})")
    if stage.kind == "char_filter":
        print_output(f"  {escape_value(stage.text)}")
    elif not stage.tokens:
        print_output("  no tokens")
    else:
        tokens = list(stage.tokens)
        columns: dict[str, list[object]] = {
            "position": [token.position for token in tokens],
            "term": [token.term for token in tokens],
            "offsets": [f"{token.start}..{token.end}" for token in tokens],
            "type": [token.type for token in tokens],
            "length": [token.position_length if token.position_length > 1 else "" for token in tokens],
            "keyword": ["yes" if token.keyword else "" for token in tokens],
            "payload": ["" if token.payload is None else token.payload for token in tokens],
            "spoken": ["yes" if token.spoken else "" for token in tokens],
        }
        nonempty_columns = (
            [name, *cells] for name, cells in columns.items() if name == "term" or set(cells) != {""}
        )
        print_table(zip(*nonempty_columns, strict=True), right_aligned=[0], indent="  ")
    print_output()
