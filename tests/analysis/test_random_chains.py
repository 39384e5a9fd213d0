"""Every built-in component keeps the token stream invariants, alone and in random chains."""

import random

import pytest

import lucenepy as lp
from lucenepy.analysis.presets import list_preset_names
from lucenepy.testing import check_analyzer
from tests.support.random_chains import (
    NUMBER_PARSERS,
    get_filter_names,
    get_sample_values,
    list_built_in_components,
    make_chain_with,
    make_random_chain,
    make_random_entry,
)

COMPONENTS = list_built_in_components(excluded=NUMBER_PARSERS)
# These can replace wildcard characters during normalization.
WILDCARD_REWRITERS = {"patternReplace", "mapping"}


def format_test_id(component):
    return f"{component.role}-{component.name}"


def test_every_parameter_has_sample_values():
    assert all(
        get_sample_values(component, parameter)
        for component in list_built_in_components()
        for parameter in component.parameters
    )


@pytest.mark.parametrize("component", COMPONENTS, ids=format_test_id)
def test_single_component_keeps_token_invariants(component):
    chain = make_chain_with(
        component, make_random_entry(random.Random(component.name), component), "standard"
    )
    check_analyzer(chain, rounds=6, normalization=component.name not in WILDCARD_REWRITERS, indexing=False)


@pytest.mark.parametrize("preset", list_preset_names())
def test_preset_keeps_token_invariants(preset):
    try:
        check_analyzer(preset, rounds=10)
    except lp.MissingExtraError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("seed", range(40))
def test_random_chain_keeps_token_invariants(seed):
    chain = make_random_chain(seed, COMPONENTS)
    check_analyzer(
        chain,
        rounds=5,
        seed=seed,
        ordered_offsets="wordDelimiter" not in get_filter_names(chain),  # as in Lucene
        normalization=not get_filter_names(chain) & WILDCARD_REWRITERS,
        indexing=seed < 10,
    )
