"""The code blocks, links and headings of the manual."""

import functools
import re
from collections import Counter

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$(?:\s*^```text\n(?!# file:)(.*?)^```$)?", re.MULTILINE | re.DOTALL)


def list_relative_links(markdown):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", markdown))
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose)


@functools.cache
def list_anchors(markdown):
    """Return the anchor that GitHub gives each heading."""
    counts = Counter()
    anchors = []
    for heading in re.findall(r"^#+ (.*)", BLOCK.sub("", markdown), re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchors.append(f"{slug}-{counts[slug]}" if counts[slug] else slug)
        counts[slug] += 1
    return anchors
