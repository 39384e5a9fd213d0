"""The result of a conversion."""

import json
from dataclasses import dataclass
from typing import Any

lazy import yaml

from lucenepy.config.yaml_loader import MAX_YAML_BYTES
from lucenepy.errors import LimitError

_MIN_SHARED_CHARACTERS = 5000


@dataclass(frozen=True)
class Conversion:
    """A configuration converted from Solr or Elasticsearch.

    Attributes:
        config: The index configuration, with word lists inlined. `Index.create` accepts it.
        omissions: One message for each kind of omission or change, with the elements that it affects.
    """

    config: dict[str, Any]
    omissions: tuple[str, ...]

    def to_yaml(self) -> str:
        """Return `config` as YAML, preceded by a comment line for each omission.

        Raises:
            LimitError: If the result would be too large to load.
        """
        comments = "".join(f"# {omission}\n" for omission in self.omissions)
        # Unless PyYAML escapes it, U+0085 is read back as a space.
        allow_unicode = "\x85" not in json.dumps(self.config, ensure_ascii=False)
        body = yaml.safe_dump(
            _share_large_values(self.config, {}),
            allow_unicode=allow_unicode,
            sort_keys=False,
            default_flow_style=None,
            width=110,
        )
        if len((comments + body).encode()) > MAX_YAML_BYTES:
            raise LimitError(
                f"with its word lists, the YAML exceeds the limit of {MAX_YAML_BYTES >> 20} MB; "
                "pass Conversion.config to Index.create instead"
            )
        return comments + body


def _share_large_values(value: Any, shared_values: dict[str, Any]) -> Any:
    """Return a copy of `value` in which equal large lists are one object, which YAML writes only once."""
    if isinstance(value, dict):
        value = {key: _share_large_values(member, shared_values) for key, member in value.items()}
    elif isinstance(value, list):
        value = [_share_large_values(member, shared_values) for member in value]
        if len(key := json.dumps(value)) >= _MIN_SHARED_CHARACTERS:
            return shared_values.setdefault(key, value)
    return value
