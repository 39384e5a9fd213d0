"""Converts `<copyField>` elements. Their names may be globs, which have one leading or trailing `*`."""

from xml.etree.ElementTree import Element

from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.field_builder import FieldBuilder


def convert_copy_fields(elements: list[Element], builder: ConfigBuilder) -> None:
    fields = builder.fields
    patterns = sorted((name for name in fields.definitions if "*" in name), key=len, reverse=True)
    copies = [(element.get("source", ""), element.get("dest", ""), element) for element in elements]
    # Every field must exist before a glob is matched against the fields.
    for source, target, _ in copies:
        _instantiate_pattern(source, patterns, fields)
        if "*" not in target:
            _instantiate_pattern(target, patterns, fields)
        for pattern in patterns if "*" in source else ():
            overlap = _intersect_globs(source, pattern)
            if overlap and _find_pattern(overlap, patterns) == pattern:
                _instantiate_pattern(overlap, patterns, fields)
    source_names = list(fields.definitions)
    for source, target, element in copies:
        context = f"copyField {source}"
        names = [name for name in source_names if match_glob(source, name) is not None]
        if not names:
            builder.omissions.add(context, "left out, because no field has this name")
        if "maxChars" in element.attrib:
            builder.omissions.add(context, "the setting maxChars is left out")
        for name in names:
            target_name = target.replace("*", match_glob(source, name) or name)
            if "*" in target_name and name != source:  # the two globs would match different parts
                builder.omissions.add(context, f"the copy from {name} to {target} is left out")
                continue
            _instantiate_pattern(target_name, patterns, fields)
            fields.add_copy(name, target_name)
            if target_name in fields.definitions[name].get("copy_to", ()) and fields.definitions[
                target_name
            ].get("stored", True):
                builder.omissions.add(f"field {target_name}", "copied values are searched but not stored")


def match_glob(glob: str, name: str) -> str | None:
    """Return the part of `name` that the `*` of `glob` matches, or None if `name` does not match."""
    prefix, star, suffix = glob.partition("*")
    if not star:
        return "" if glob == name else None
    is_match = len(name) >= len(prefix) + len(suffix) and name.startswith(prefix) and name.endswith(suffix)
    return name[len(prefix) : len(name) - len(suffix)] if is_match else None


def _instantiate_pattern(name: str, patterns: list[str], fields: FieldBuilder) -> None:
    """Define `name`, unless it exists, like the first of `patterns` that matches it."""
    if name not in fields.definitions and (pattern := _find_pattern(name, patterns)):
        settings = fields.definitions[pattern]
        fields.add_field(name, {key: value for key, value in settings.items() if key != "copy_to"})


def _find_pattern(name: str, patterns: list[str]) -> str | None:
    return next((pattern for pattern in patterns if match_glob(pattern, name) is not None), None)


def _intersect_globs(first: str, second: str) -> str | None:
    """Return the pattern for the names that match both globs, if one has a prefix and the other a suffix."""
    for prefix, suffix in (first, second), (second, first):
        if "*" not in (prefix, suffix) and prefix.endswith("*") and suffix.startswith("*"):
            return prefix + suffix[1:]
    return None
