"""Classifies the indexed files that a run does not list as moved, deleted, unavailable or out of scope."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from lucenepy.display.text import format_count
from lucenepy.errors import SourceError
from lucenepy.index.sync_state import FileState
from lucenepy.sources.directories import FileListing
from lucenepy.sources.formats import format_path


@dataclass
class RemovalPlan:
    removed: set[str] = field(default_factory=set)  # the files whose documents are deleted
    old_paths: dict[str, str] = field(default_factory=dict)  # of moved files, by new path; also in `removed`
    missing: set[str] = field(default_factory=set)  # outside the sources and absent; their documents are kept
    errors: list[SourceError] = field(default_factory=list)


def plan_removals(states: Mapping[str, FileState], listing: FileListing, prune: bool) -> RemovalPlan:
    """Decide what happens to each file of `states` that is not in `listing`."""
    listed_names = set(map(str, listing.files))
    unlisted = {name: state for name, state in states.items() if name not in listed_names}
    excluded_names = unlisted.keys() & set(map(str, listing.excluded_files))
    absent_names = {name for name, state in unlisted.items() if _is_absent(Path(name), state, listing)}
    plan = RemovalPlan(removed=set(unlisted) if prune else excluded_names)
    if new_paths := [path for path in listing.files if str(path) not in states]:
        plan.old_paths = _match_by_content(unlisted, absent_names, new_paths, listing)
        _follow_directory_moves(plan, absent_names, set(map(str, new_paths)), listing)
    plan.removed.update(plan.old_paths.values())

    has_files = cache(lambda root: any(path.is_relative_to(root) for path in listing.files))
    is_empty = cache(_is_empty)
    unavailable_counts: Counter[Path] = Counter()
    for name in absent_names - plan.removed:
        path, state = Path(name), states[name]
        root = next(filter(path.is_relative_to, listing.directories), listing.roots.get(state.source or ""))
        if root is None or (root not in listing.directories and root not in listing.files):
            plan.missing.add(name)
        elif not has_files(root):
            unavailable_counts[root] += 1
        elif _may_be_mount_point(ancestor := _find_existing_ancestor(path), state) and is_empty(ancestor):
            unavailable_counts[ancestor] += 1
        else:
            plan.removed.add(name)
    plan.errors = [
        SourceError(
            f"{format_path(directory)}: the directory has no files to index, so it may be unmounted; "
            f"kept the documents of {format_count(file_count, 'file')}. "
            "To remove them, use --prune (prune=True) and list all the sources to keep"
        )
        for directory, file_count in sorted(unavailable_counts.items())
    ]
    return plan


def may_be_renamed(old_name: str, new_name: str) -> bool:
    """Return whether the missing file `old_name` is more likely moved to `new_name` than unmounted."""
    old_path = Path(old_name)
    return old_path.name == Path(new_name).name or not _is_empty(old_path.parent)


def compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_absent(path: Path, state: FileState, listing: FileListing) -> bool:
    """Return whether `path` no longer leads to the indexed file. An inaccessible file is not absent."""
    if (root := listing.roots.get(state.source or "")) and not path.is_relative_to(root):
        return True  # a symbolic link in the source has another target
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    # A directory that was moved may have been replaced by a link.
    return os.path.isdir(path) or Path(os.path.realpath(path.parent), path.name) in listing.files


def _match_by_content(
    unlisted: Mapping[str, FileState], absent_names: set[str], new_paths: list[Path], listing: FileListing
) -> dict[str, str]:
    """Return the old path of each of `new_paths` that has the content of an absent file."""
    has_linked_source = any(source != str(root) for source, root in listing.roots.items())
    names_by_digest = defaultdict(list)
    for name, state in unlisted.items():
        # Without a recorded source, equal content is the only sign of a retargeted link.
        if state.digest and (name in absent_names or (state.source is None and has_linked_source)):
            names_by_digest[state.digest].append(name)
    old_paths = {}
    for path in new_paths if names_by_digest else ():
        with suppress(OSError):  # reading the file reports the error
            if names := names_by_digest.get(compute_digest(path)):
                # Among identical files, prefer one with the same name.
                old_paths[str(path)] = next((name for name in names if name.endswith(path.name)), names[0])
                names.remove(old_paths[str(path)])
    return old_paths


def _follow_directory_moves(
    plan: RemovalPlan, absent_names: set[str], new_names: set[str], listing: FileListing
) -> None:
    """Add the files that were edited or deleted in a directory that has moved.

    A directory has moved if at least half of its absent files reappear under the same names, and
    at least half of those have the same content.
    """
    moved_names = set(plan.old_paths.values())
    remaining_names = absent_names - moved_names
    unmatched_new_names = new_names - plan.old_paths.keys()
    if not remaining_names:
        return
    moves = {_strip_common_suffix(Path(old), Path(new)) for new, old in plan.old_paths.items()}
    names_by_directory = defaultdict(list)
    for name in absent_names:
        for directory in Path(name).parents:
            names_by_directory[directory].append(name)
    for old_root, new_root in sorted(moves):
        targets = dict(_iterate_targets(names_by_directory[old_root], old_root, new_root, listing))
        same_name_count = sum(target in new_names for target in targets.values())
        if 2 * same_name_count < len(targets) or 2 * len(moved_names & targets.keys()) < same_name_count:
            continue
        for name in remaining_names & targets.keys():
            plan.removed.add(name)
            if targets[name] in unmatched_new_names:
                plan.old_paths[targets[name]] = name


def _iterate_targets(
    names: list[str], old_root: Path, new_root: Path, listing: FileListing
) -> Iterator[tuple[str, str]]:
    """Yield each of `names` with its path after the move, if that is among the sources."""
    for name in names:
        target = new_root / Path(name).relative_to(old_root)
        if target in listing.files or any(map(target.is_relative_to, listing.directories)):
            yield name, str(target)


def _strip_common_suffix(old_path: Path, new_path: Path) -> tuple[Path, Path]:
    while old_path.name and old_path.name == new_path.name:
        old_path, new_path = old_path.parent, new_path.parent
    return old_path, new_path


def _find_existing_ancestor(path: Path) -> Path:
    return next(filter(os.path.lexists, path.parents), path)


def _may_be_mount_point(directory: Path, state: FileState) -> bool:
    try:
        return directory.is_symlink() or state.device not in (None, directory.stat().st_dev)
    except OSError:
        return True


def _is_empty(directory: Path) -> bool:
    """Return whether `directory` has no entries or cannot be listed."""
    try:
        with os.scandir(directory) as entries:
            return next(entries, None) is None
    except OSError:
        return True
