"""The persian char filter."""

from lucenepy.registry import char_filter


@char_filter("persian", normalizes=True)
def persian(text: str) -> str:
    """Replace each zero-width non-joiner with a space."""
    return text.replace("\u200c", " ")
