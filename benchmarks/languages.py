"""Times each language preset beside Lucene's analyzer, on one thread and on real text in that language."""

import contextlib
import gettext
import itertools
import json
import lzma
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import lucenepy as lp
from benchmarks.analysis import PASSES, measure_in_new_jvm
from benchmarks.corpora import Workspace
from benchmarks.measure import Row, time_call

LOCALE_DIRECTORY = Path("/usr/share/locale")
MAX_CHARACTERS = 10_000_000
MIN_CHARACTERS = 10_000
DOCUMENT_CHARACTERS = 10_000
DOCUMENTS_PER_BATCH = 100  # a million characters, as in the index writer's batches

# The fiction in the data directory, by file name pattern. Other presets get translated program messages.
FICTION = {
    "dutch": "speech/nl-*",
    "english": "speakers/en-pdnc*",
    "french": "speech/fr-*",
    "german": "speech/de-*",
    "russian": "files/ru-*",
    "spanish": "speech/es-*",
}
LOCALES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "bengali": "bn bn_IN", "brazilian": "pt_BR",
    "bulgarian": "bg", "catalan": "ca", "cjk": "ja", "czech": "cs", "danish": "da", "estonian": "et",
    "finnish": "fi", "galician": "gl", "greek": "el", "hindi": "hi", "hungarian": "hu", "indonesian": "id",
    "irish": "ga", "italian": "it", "latvian": "lv", "lithuanian": "lt", "nepali": "ne", "norwegian": "nb nn",
    "persian": "fa", "portuguese": "pt", "romanian": "ro", "serbian": "sr", "sorani": "ckb", "swedish": "sv",
    "tamil": "ta", "telugu": "te", "turkish": "tr",
}  # fmt: skip
# The Debian package that adds catalogs to the installed ones. Armenian has none.
PACKAGES = {
    preset: f"libreoffice-l10n-{locales.split()[0].lower().replace('_', '-')}"
    for preset, locales in LOCALES.items()
    if preset != "armenian"
} | {"sorani": "wordpress-l10n"}


def _read_fiction(workspace: Workspace, preset: str) -> Iterator[str]:
    for path in sorted(workspace.data_directory.glob(FICTION[preset])):
        if path.suffix == ".xz":
            with lzma.open(path, "rt", encoding="utf-8") as lines:
                yield from (json.loads(line)["text"] for line in lines)
        else:
            yield path.read_text(encoding="utf-8")


def _unpack_translations(workspace: Workspace, preset: str) -> None:
    """Download Debian's package of translations for `preset` and unpack it, without installing it."""
    directory = workspace.work_directory / "translations" / PACKAGES[preset]
    if directory.exists() or not shutil.which("apt-get"):
        return
    directory.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory.parent) as scratch:
        subprocess.run(["apt-get", "-qq", "download", directory.name], cwd=scratch, check=True)
        [archive] = Path(scratch).glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", archive, Path(scratch, "files")], check=True)
        Path(scratch, "files").rename(directory)


def _read_messages(workspace: Workspace, preset: str) -> Iterator[str]:
    """Yield the translations in the gettext catalogs, except the ISO lists of proper names."""
    for locale in LOCALES[preset].split():
        paths = list((LOCALE_DIRECTORY / locale).glob("LC_MESSAGES/*.mo"))
        if preset in PACKAGES:
            directory = workspace.work_directory / "translations" / PACKAGES[preset]
            paths += [*directory.glob(f"**/{locale}/LC_MESSAGES/*.mo"), *directory.glob(f"**/{locale}.mo")]
        for path in sorted(paths):
            if not path.name.startswith("iso_"):
                # gettext rejects some catalogs' headers, and has no public way to list the messages.
                with path.open("rb") as file, contextlib.suppress(ValueError, LookupError):
                    yield from (text for key, text in gettext.GNUTranslations(file)._catalog.items() if key)


def read_text(workspace: Workspace, preset: str) -> str:
    """Return real text in the language of `preset`, in which no passage is repeated."""
    passages = _read_fiction(workspace, preset) if preset in FICTION else _read_messages(workspace, preset)
    return "\n".join(dict.fromkeys(passages))[: int(MAX_CHARACTERS * workspace.fraction)]


def split_into_batches(text: str) -> list[list[str]]:
    documents = re.findall(rf".{{1,{DOCUMENT_CHARACTERS}}}\S*", text, re.DOTALL)
    return list(map(list, itertools.batched(documents, DOCUMENTS_PER_BATCH, strict=False)))


def _measure_preset(preset: str, text: str) -> Row:
    """Return megabytes per CPU second, by the method of the other analysis sections."""
    batches = split_into_batches(text)
    megabytes = len(text.encode()) / 1e6
    row = measure_in_new_jvm(preset, preset, batches)
    row |= {"text": "fiction" if preset in FICTION else "messages", "megabytes": round(megabytes, 2)}
    analyzer = lp.Analyzer.from_config(preset)

    def analyze() -> None:
        for batch in batches:
            analyzer.analyze_batch(batch)

    return row | {
        "cached": round(megabytes / min(time_call(analyze, time.thread_time) for _ in range(PASSES)), 1)
    }


def run_section(workspace: Workspace, name_pattern: str) -> list[Row]:
    """Time the presets that `name_pattern` finds, unless there is too little text in their language."""
    rows = []
    for preset in filter(re.compile(name_pattern).search, sorted(FICTION | LOCALES)):
        if preset in PACKAGES:
            _unpack_translations(workspace, preset)
        if len(text := read_text(workspace, preset)) >= MIN_CHARACTERS:
            rows.append(_measure_preset(preset, text))
    return rows
