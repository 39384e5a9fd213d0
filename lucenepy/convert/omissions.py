"""Collects the omissions of a conversion, and merges those that have the same message."""

MAX_LISTED_NAMES = 4


class OmissionLog:
    """A `context` is the kind of a source element, then optionally its name, as in "analyzer prose"."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], dict[str, None]] = {}

    def add(self, context: str, message: str) -> None:
        kind, _, name = context.partition(" ")
        self._names.setdefault((kind, message), {})[name] = None

    def format_lines(self) -> tuple[str, ...]:
        """Return a line per kind and message. Unprintable characters are escaped, as a comment requires."""
        lines = []
        for (kind, message), names in self._names.items():
            subject = f"{kind} {', '.join(list(names)[:MAX_LISTED_NAMES])}".rstrip()
            if len(names) > MAX_LISTED_NAMES:
                subject += f" and {len(names) - MAX_LISTED_NAMES} more"
            line = f"{subject}: {message}"
            lines.append("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line))
        return tuple(lines)
