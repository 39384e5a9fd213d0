"""The `lucenepy` program: the command table, error handling and process set-up."""

import functools
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any
lazy from importlib import metadata

import typer

from lucenepy.cli.commands import (
    analysis,
    concordance,
    dialogue,
    index,
    inspection,
    search,
    similar,
    statistics,
)
from lucenepy.cli.commands.backup import run_backup
from lucenepy.cli.commands.compile import run_compile
from lucenepy.cli.commands.facets import run_facets
from lucenepy.cli.commands.serve import run_serve
from lucenepy.cli.commands.speakers import run_speakers
from lucenepy.cli.output import print_error, print_output
from lucenepy.errors import LucenepyError
lazy from lucenepy.cli.compilation_notice import notify_on_compilation

_COMMANDS: dict[str, Callable[..., None]] = {
    "index": index.run_index,
    "search": search.run_search,
    "serve": run_serve,
    "facets": run_facets,
    "concordance": concordance.run_concordance,
    "occurrences": statistics.run_occurrences,
    "tokens": statistics.run_tokens,
    "ngrams": statistics.run_ngrams,
    "collocates": statistics.run_collocates,
    "keywords": statistics.run_keywords,
    "similar": similar.run_similar,
    "dialogue": dialogue.run_dialogue,
    "speakers": run_speakers,
    "analyze": analysis.run_analyze,
    "plugins": analysis.run_plugins,
    "schema": analysis.run_schema,
    "convert": analysis.run_convert,
    "info": inspection.run_info,
    "check": inspection.run_check,
    "reindex": index.run_reindex,
    "backup": run_backup,
    "compile": run_compile,
}

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # help texts contain brackets, and must be the same in a pipe
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print_output(f"lucenepy {metadata.version('lucenepy')}")
        raise typer.Exit


@app.callback()
def _define_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Index books and search them, or only their dialogue, with Lucene's queries and scores.

    \b
    lucenepy index books/ --index books.idx
    lucenepy search '"good morning"' --index books.idx --in dialogue
    """


def _wrap_command(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` to print the compilation notice, and to report expected errors without a traceback."""

    @functools.wraps(command)
    def run_command(**arguments: Any) -> None:
        try:
            with notify_on_compilation():
                command(**arguments)
            sys.stdout.flush()
        except BrokenPipeError:
            raise
        except (LucenepyError, OSError, MemoryError) as error:
            print_error(error)
            raise typer.Exit(1) from None

    return run_command


for _name, _command in _COMMANDS.items():
    app.command(_name)(_wrap_command(_command))


def main() -> None:
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # exit silently on a closed pipe, as after `head`
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # OpenBLAS is slow to start its threads, and few commands use it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # importing Numba allocates many objects that are never garbage
    try:
        app(prog_name="lucenepy")
    finally:
        gc.freeze()  # skips the garbage collections at interpreter exit
