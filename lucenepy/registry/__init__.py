"""Declaring, registering and finding components."""

from lucenepy.config.parameters import Lines, Range, Words
from lucenepy.registry.component import (
    Component,
    annotator,
    char_filter,
    column_filter,
    embedder,
    file_reader,
    similarity_model,
    stream_filter,
    term_filter,
    tokenizer,
)
from lucenepy.registry.configured import ComponentInfo, ConfiguredComponent, configure_component
from lucenepy.registry.plugins import Registry, hookimpl, register, registry, unregister
from lucenepy.registry.resources import RuleError

__all__ = [
    "Component",
    "ComponentInfo",
    "ConfiguredComponent",
    "Lines",
    "Range",
    "Registry",
    "RuleError",
    "Words",
    "annotator",
    "char_filter",
    "column_filter",
    "configure_component",
    "embedder",
    "file_reader",
    "hookimpl",
    "register",
    "registry",
    "similarity_model",
    "stream_filter",
    "term_filter",
    "tokenizer",
    "unregister",
]
