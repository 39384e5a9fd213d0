"""Builds shards from files, with one Dask task for each shard."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

lazy from distributed import Client, KilledWorker, as_completed
lazy from distributed.comm.addressing import get_address_host

from lucenepy.cluster.clients import check_client, list_live_workers
from lucenepy.cluster.plugin_bundle import PluginBundle, report_transfer_failures
from lucenepy.cluster.shard_discovery import (
    MAX_SHARDS,
    DirectoryPath,
    count_shards,
    list_shard_directories,
    locate_shards,
    make_absolute_path,
)
from lucenepy.errors import ArgumentError, ClusterError, IndexExistsError
from lucenepy.index.config import ConfigSource, load_config
from lucenepy.index.index import Index
from lucenepy.index.sync_state import MetadataState, SyncState, read_sync_state, write_sync_state
from lucenepy.sources.decoding import validate_encoding
from lucenepy.sources.directories import FileListing, Source, Sources
from lucenepy.sources.fields import (
    LOCATION_FIELDS,
    config_for_files,
    list_dynamic_names,
    matches_file_config,
    remove_speaker_annotator,
)
from lucenepy.sources.metadata import load_metadata
from lucenepy.sources.moves import RemovalPlan, plan_removals
from lucenepy.sources.sync import sync_listing
from lucenepy.sources.sync_report import SyncReport
from lucenepy.sources.synchronizer import ReadOptions
from lucenepy.storage.directory.commits import wrap_os_errors
from lucenepy.util.validation import validate_flag, validate_integer

type _AllowedHosts = list[str] | None  # the hosts that a task may run on; None allows all


@dataclass
class BuildReport(SyncReport):
    """The result of `build_shards`: the attributes of SyncReport, summed over the shards.

    Attributes:
        folders: The shards' directories, in order.
    """

    folders: list[Path] = field(default_factory=list)


@dataclass
class _ExistingShard:
    config: dict[str, Any]
    state: SyncState  # without the documents' ids


@dataclass
class _BuildPlan:
    listing: FileListing
    removals: RemovalPlan
    table: MetadataState | None
    report: BuildReport


def build_shards(
    client: Client,
    sources: Sources,
    folder: DirectoryPath,
    config: ConfigSource | None = None,
    *,
    shards: int | None = None,
    encoding: str | None = None,
    paragraphs: bool | None = None,
    chunk_size: int | None = None,
    chunk_overlap: int | None = None,
    strip_boilerplate: bool | None = None,
    metadata: Source | None = None,
    speakers: bool = False,
    prune: bool = False,
) -> BuildReport:
    """Index files into shards in parallel, or update existing shards as `index_files` updates an index.

    A file stays in the shard that it was first assigned to. The client needs no access to the paths.

    Args:
        client: A blocking dask.distributed Client.
        sources: One or more files or directories, which every worker must be able to read.
        folder: The parent directory of the shards, as the workers see it.
        config: The index configuration. Defaults to that of the existing shards, or else to "dialogue".
        shards: The number of shards. Defaults to that of the existing build, or else to the worker count.
        encoding: The encoding of the files. By default it is detected.
        paragraphs: Whether each paragraph is a document. Defaults to the existing shards' setting.
        chunk_size: The maximum size of the chunks that become documents, as for `index_files`.
        chunk_overlap: Their maximum overlap, as for `index_files`.
        strip_boilerplate: Whether to remove licences and transcribers' notes, as for `index_files`.
        metadata: The path of a table to join to the books, as for `index_files`.
        speakers: Whether to attribute quotations to speakers, as for `index_files`.
        prune: Whether to also delete the documents of files outside `sources`, or in an empty source.

    Returns:
        The totals over all shards. Files that could not be read are listed in its `errors`.

    Raises:
        ArgumentError: If an argument is invalid, or `config` differs from that of an existing shard.
        IndexExistsError: If `shards` differs from the shard count of an existing build.
        SourceError: If a first build finds no file because a source cannot be read, or `metadata`
            cannot be read.
        ClusterError: If the cluster has no workers, or workers die repeatedly.
        MissingExtraError: If Dask is not installed.
    """
    check_client(client)
    validate_encoding(encoding)
    directories = _plan_shard_directories(client, make_absolute_path(folder), shards)
    is_list = isinstance(sources, Iterable) and not isinstance(sources, str)
    source_paths = list(map(make_absolute_path, sources if is_list else [sources]))  # type: ignore[arg-type]
    plugins, allowed_hosts = PluginBundle(), _find_allowed_hosts(client, directories)
    describe_tasks = [
        (partial(_describe_shard, directory, plugins), hosts) for directory, hosts in allowed_hosts.items()
    ]
    existing_shards = dict(zip(allowed_hosts, _run_tasks(client, describe_tasks), strict=True))
    states = [shard.state for shard in existing_shards.values()]
    if paragraphs is chunk_size is chunk_overlap is None and any(state.has_chunks for state in states):
        chunk_size, chunk_overlap = max(state.chunk_settings for state in states)
    options = ReadOptions(encoding, paragraphs, strip_boilerplate).with_chunks(chunk_size, chunk_overlap)
    shard_config, paragraphs = _resolve_settings(config, options.paragraphs, existing_shards)
    metadata_path = None if metadata is None else make_absolute_path(metadata)
    [plan] = _run_tasks(
        client, [(partial(_plan_build, source_paths, states, metadata_path, prune, plugins), None)]
    )
    report = replace(plan.report, folders=directories)
    if report.errors and not (plan.listing.files or existing_shards):
        raise report.errors[0]
    shards_by_file = {
        Path(name): directory for directory, shard in existing_shards.items() for name in shard.state.files
    }
    # A moved file stays in its shard, so that one commit replaces its documents.
    shards_by_file |= {Path(new): shards_by_file[Path(old)] for new, old in plan.removals.old_paths.items()}
    if strip_boilerplate is None:
        strip_boilerplate = all(file.strip_boilerplate for state in states for file in state.files.values())
    options = options._replace(paragraphs=paragraphs, strip_boilerplate=strip_boilerplate)
    # After an interrupted build, only some shards may have speakers.
    speakers = validate_flag("speakers", speakers) or any(
        remove_speaker_annotator(shard.config) != shard.config for shard in existing_shards.values()
    )
    build_tasks = []
    for directory, listing in _assign_files_to_shards(plan.listing, directories, shards_by_file).items():
        new_config = None if directory in existing_shards else shard_config
        task = partial(
            _build_shard, directory, replace(plan, listing=listing), new_config, options, speakers, plugins
        )
        build_tasks.append((task, allowed_hosts.get(directory)))
    shard_reports = _run_tasks(client, build_tasks)
    for shard_report in shard_reports:
        _add_shard_report(report, shard_report)
    report.unmatched_rows = sorted(set.intersection(*(set(shard.unmatched_rows) for shard in shard_reports)))
    return report


def _add_shard_report(total: BuildReport, shard_report: SyncReport) -> None:
    total.added += shard_report.added
    total.replaced += shard_report.replaced
    total.removed += shard_report.removed
    total.unchanged += shard_report.unchanged
    total.moved += shard_report.moved
    total.documents += shard_report.documents
    messages = set(map(str, total.errors))  # every shard reports the errors in the metadata table
    total.errors += [error for error in shard_report.errors if str(error) not in messages]
    total.notices = list(dict.fromkeys(total.notices + shard_report.notices))
    total.added_fields |= shard_report.added_fields
    total.unmatched_files += shard_report.unmatched_files
    total.ignored_columns = list(dict.fromkeys(total.ignored_columns + shard_report.ignored_columns))


def _run_tasks[Result](
    client: Client, tasks: Sequence[tuple[Callable[[], Result], _AllowedHosts]]
) -> list[Result]:
    """Return the results of `tasks`. An error is raised only after all have ended, so none still writes."""
    futures = [client.submit(task, workers=hosts, pure=False) for task, hosts in tasks]
    results = {}
    errors: list[Exception] = []
    for future in as_completed(futures, loop=client.loop):
        try:
            results[future.key] = future.result()
        except KilledWorker as error:
            errors.append(ClusterError(f"workers died repeatedly while building a shard: {error}"))
        except Exception as error:
            errors.append(error)
        future.release()  # otherwise Dask would rerun the task if its worker died later
    if errors:
        raise errors[0]
    return [results[future.key] for future in futures]


def _plan_shard_directories(client: Client, parent: Path, requested_count: int | None) -> list[Path]:
    if requested_count is not None:
        validate_integer("shards", requested_count, low=1, high=MAX_SHARDS)
    if not (workers := list_live_workers(client)):
        raise ClusterError("the cluster has no workers: start some, or wait with Client.wait_for_workers")
    existing_count = count_shards(client, parent)
    if existing_count and requested_count not in (None, existing_count):
        raise IndexExistsError(
            f"{parent} contains a build of {existing_count} shards: "
            f"for shards={requested_count}, choose another directory"
        )
    return list_shard_directories(parent, existing_count or requested_count or len(workers))


def _find_allowed_hosts(client: Client, directories: Sequence[Path]) -> dict[Path, _AllowedHosts]:
    """Return the hosts that can update each existing shard.

    Tasks are restricted to hosts, not workers, because a restarted worker has a new address.
    """
    all_workers = set(list_live_workers(client))
    return {
        directory: None if all_workers <= set(workers) else list(set(map(get_address_host, workers)))
        for directory, (workers, _) in locate_shards(client, directories).items()
    }


def _resolve_settings(
    config: ConfigSource | None, paragraphs: bool | None, existing_shards: Mapping[Path, _ExistingShard]
) -> tuple[dict[str, Any], bool]:
    """Return `config` and `paragraphs` for all shards, with defaults taken from `existing_shards`."""
    if paragraphs is None:
        paragraphs = any(shard.state.has_paragraphs for shard in existing_shards.values())
    if existing_shards:
        shard_config = next(iter(existing_shards.values())).config
    else:
        file_config = config_for_files("dialogue" if config is None else config, paragraphs=paragraphs)
        shard_config = load_config(file_config).data
    tables = filter(None, (shard.state.metadata for shard in existing_shards.values()))
    added_fields = {*LOCATION_FIELDS, *(name for table in tables for name in table.added_fields)}
    schema = load_config(shard_config).schema
    for shard in existing_shards.values():
        added_fields.update(list_dynamic_names(schema, shard.config["fields"]))
    for directory, shard in existing_shards.items():
        # After an interrupted build, only some shards may have the added fields.
        if _remove_fields(shard.config, added_fields) != _remove_fields(shard_config, added_fields) or not (
            config is None or matches_file_config(shard.config, config, shard.state)
        ):
            raise ArgumentError(f"{directory} was built with another configuration: choose another directory")
    return shard_config, paragraphs


def _remove_fields(config: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Return `config` without the fields `names`, and without the annotator that `speakers=True` adds."""
    fields = {name: entry for name, entry in config["fields"].items() if name not in names}
    used_names = {entry.get(role) for entry in fields.values() for role in ("analyzer", "search_analyzer")}
    analyzers = {name: config["analyzers"][name] for name in used_names if name}
    return remove_speaker_annotator(config | {"fields": fields, "analyzers": analyzers})


def _assign_files_to_shards(
    listing: FileListing, directories: Sequence[Path], shards_by_file: Mapping[Path, Path]
) -> dict[Path, FileListing]:
    """Give each shard its indexed files, and a contiguous range of new files that balances the sizes.

    Contiguous ranges preserve the file order, so that a first build breaks score ties as one index would.
    """
    shard_listings = {directory: copy.copy(listing) for directory in directories}
    for shard_listing in shard_listings.values():
        shard_listing.files, shard_listing.skipped_files = {}, []
    target_bytes = sum(status.st_size for status in listing.files.values()) / len(directories)
    capacities = dict.fromkeys(directories, target_bytes)
    for path in listing.files.keys() & shards_by_file.keys():
        capacities[shards_by_file[path]] -= listing.files[path].st_size
    shard_index, remaining_bytes = 0, capacities[directories[0]]
    for path, status in listing.files.items():
        if path not in shards_by_file:
            while remaining_bytes < status.st_size / 2 and shard_index + 1 < len(directories):
                shard_index += 1
                remaining_bytes += capacities[directories[shard_index]]
            remaining_bytes -= status.st_size
        shard_listings[shards_by_file.get(path, directories[shard_index])].files[path] = status
    return shard_listings


# The following functions run on the workers.


@report_transfer_failures()
def _plan_build(
    sources: list[Path], states: list[SyncState], metadata: Path | None, prune: bool, plugins: PluginBundle
) -> _BuildPlan:
    """List the files, and find those that were moved or deleted, which needs the states of all shards."""
    plugins.register_components()
    report = BuildReport()
    listing = FileListing(sources, report.errors.append)
    previous_table = next((state.metadata for state in states if state.metadata), None)
    table = load_metadata(metadata, previous_table, listing, report.notices.append)
    file_states = {name: file for state in states for name, file in state.files.items()}
    removals = plan_removals(file_states, listing, prune and not report.errors)
    report.errors += removals.errors
    report.skipped_files = listing.skipped_files
    return _BuildPlan(listing, removals, table, report)


@report_transfer_failures()
def _describe_shard(directory: Path, plugins: PluginBundle) -> _ExistingShard:
    plugins.register_components()
    with Index.open(directory) as index:
        state = read_sync_state(index.path)
        state.files = {name: replace(file, documents={}) for name, file in state.files.items()}
        return _ExistingShard(index.config, state)


@report_transfer_failures()
def _build_shard(
    directory: Path,
    plan: _BuildPlan,
    config: dict[str, Any] | None,
    options: ReadOptions,
    speakers: bool,
    plugins: PluginBundle,
) -> SyncReport:
    """Create or update one shard. This is idempotent, because Dask reruns it if its worker dies.

    `config` is None for an existing shard. A new shard is built in a staging directory and then renamed,
    so that a search never opens an incomplete one.
    """
    plugins.register_components()
    report = SyncReport()
    if config is None or Index.exists(directory):
        with Index.open(directory) as index:
            sync_listing(
                index, plan.listing, options, plan.table, report, plan=plan.removals, speakers=speakers
            )
        return report
    staging_directory = directory.with_name(f".{directory.name}.unfinished")
    with Index.create(staging_directory, config, overwrite=True) as index:
        write_sync_state(staging_directory, SyncState())  # an earlier attempt may have had other files
        sync_listing(index, plan.listing, options, plan.table, report, plan=plan.removals, speakers=speakers)
    with wrap_os_errors("create", directory):
        os.rename(staging_directory, directory)
    return report
