"""The general token filters: examples, errors, indexing, and slow references for their kernels."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

import lucenepy as lp
from lucenepy.analysis import token
from lucenepy.analysis.filter_support.murmur_hash import hash_strings
from lucenepy.analysis.java_regex import pattern
from lucenepy.testing import assert_analyzes_to, check_analyzer, random_texts
from tests.support.analysis import analyze_terms, draw_strings, make_chain
from tests.support.indexes import add_documents

SYNONYMS = {"synonyms": ["tv, television set", "i pod => ipod"]}
RANGE_TYPES = {"patternTyping": {"patternFile": [r"2 ^(\d+)-(\d+)$ ::: range_$1_$2"]}}
EXAMPLES = [
    ([{"synonym": SYNONYMS}], "tv on", ["tv", "television", "on", "set"], [0, 0, 1, 1]),
    ([{"synonym": SYNONYMS}], "i pod tv", ["ipod", "tv", "television", "set"], [0, 1, 1, 2]),
    ([{"wordDelimiter": {"catenateWords": 1}}], "Wi-Fi - on", ["Wi", "WiFi", "Fi", "on"], [0, 0, 1, 2]),
    (["caseFolding"], "ΟΔΟΣ οδος İ", ["οδοσ", "οδοσ", "İ"], [0, 1, 2]),
    (
        [{"capitalization": {"keep": "of", "okPrefix": "Mc"}}],
        "mR.X of McKay",
        ["Mr.x", "Of", "McKay"],
        [0, 1, 2],
    ),
    ([{"codepointCount": {"min": 1, "max": 1}}], "ab 😀", ["😀"], [1]),
    (
        [{"synonymGraph": SYNONYMS}, {"concatenateGraph": {"tokenSeparator": "_"}}],
        "tv a_b",
        ["television_set_a__b", "tv_a__b"],
        [0, 0],
    ),
    (["stop", "concatenateGraph"], "the cup of", ["\x1fcup\x1f"], [0]),
    (["fingerprint"], "b a b", ["a b"], [0]),
    ([{"fingerprint": {"maxOutputTokenSize": 2}}], "b a", [], []),
    (["stop", "fixedShingle"], "cup of tea pot", ["cup _", "tea pot"], [0, 2]),
    (["hyphenatedWords"], "eco- log- ical end-", ["ecological", "end-"], [0, 1]),
    ([{"limitTokenOffset": {"maxStartOffset": 2}}], "a b c", ["a", "b"], [0, 1]),
    (["stop", {"limitTokenPosition": {"maxTokenPosition": 2}}], "a b c", ["b"], [1]),
    (
        [RANGE_TYPES, {"typeAsSynonym": {"ignore": "word", "synFlagsMask": 0}}, "dropIfFlagged"],
        "p 1-2",
        ["p", "range_1_2"],
        [0, 1],
    ),
    (
        [{"protectedTerm": {"protected": ["A"], "wrappedFilters": ["lowercase", "stop"]}}],
        "The A B",
        ["A", "b"],
        [1, 2],
    ),
    (["delimitedBoost"], "tea|0.5 pot", ["tea", "pot"], [0, 1]),
    (["delimitedTermFrequency"], "tea|3 pot", ["tea", "pot"], [0, 1]),
    (["wordDelimiter", "fixBrokenOffsets", "tokenOffsetPayload"], "a-b", ["a", "b"], [0, 1]),
    ([{"numericPayload": {"payload": 2, "typeMatch": "word"}}, "typeAsPayload"], "a", ["a"], [0]),
]


def create_index(chain, texts):
    index = lp.Index.temporary({"fields": {"body": {"analyzer": chain}}, "default_fields": ["body"]})
    return add_documents(index, ({"body": text} for text in texts))


@pytest.mark.parametrize(("filters", "text", "terms", "positions"), EXAMPLES)
def test_example(filters, text, terms, positions):
    assert_analyzes_to(make_chain(*filters), text, terms, position=positions)


@pytest.mark.parametrize("first_filters", [[], ["dialogue"]])
@pytest.mark.parametrize(
    ("filters", "text"),
    [*((filters, text) for filters, text, terms, _ in EXAMPLES if terms), (["minHash"], "a b c d e f g h")],
)
def test_text_is_found_and_highlighted(first_filters, filters, text):
    with create_index(make_chain(*first_filters, *filters), ["", text]) as index:
        for query in (text.replace(" - ", " "), f'"{text}"'):
            [hit] = index.search(query)
            assert hit["body"] == text
            assert hit.highlights("body")


def test_payload_filters():
    def get_payloads(*filters):
        tokens = lp.Analyzer.from_config(make_chain(*filters, tokenizer="standard")).analyze("a 12")
        return [token.payload for token in tokens]

    numeric = {"numericPayload": {"payload": 2.5, "typeMatch": "<NUM>"}}
    assert get_payloads(numeric) == [None, 2.5]
    assert get_payloads("typeAsPayload") == [b"<ALPHANUM>", b"<NUM>"]
    assert get_payloads("tokenOffsetPayload", numeric) == [bytes([0, 0, 0, 0, 0, 0, 0, 1]), 2.5]


@pytest.mark.parametrize("first_filters", [[], ["dialogue"], ["typeAsPayload"]])
def test_term_frequencies_score_as_repeated_words(first_filters):
    chain = make_chain(*first_filters, "delimitedTermFrequency")
    with (
        create_index(chain, ["tea|3 pot", "tea pot|200", ["tea|2", "tea"]]) as weighted,
        create_index(chain, ["tea tea tea pot", "tea" + " pot" * 200, ["tea tea", "tea"]]) as repeated,
    ):
        payload_query = lp.PayloadScoreQuery(lp.SpanTermQuery("body", "tea"), lp.MaxPayloadFunction())
        for query in ("tea", "pot", "tea pot"):
            assert [hit.score for hit in weighted.search(query)] == [
                hit.score for hit in repeated.search(query)
            ]
        assert len(weighted.search('"tea pot"')) == 2
        assert len(weighted.search(payload_query)) == 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("delimitedBoost", "tea|x", "'tea|x' has no float after '|'"),
        ("delimitedTermFrequency", "tea|0", "'tea|0' has no integer of at least 1"),
        ("delimitedTermFrequency", "tea|2000000000", "more than the limit of 1,000,000"),
        ("hyphenatedWords", "abcdefgh- " * 5000, "the limit is 32,766"),
        ("concatenateGraph", "abcdefgh " * 5000, "the limit is 32,766"),
    ],
    ids=range(5),
)
def test_invalid_document_is_rejected_when_it_is_added(name, text, message):
    with create_index(make_chain(name), []) as index:
        with index.writer() as writer:
            writer.add({"body": "tea"})
            with pytest.raises(lp.DocumentError, match=re.escape(message)):
                writer.add({"body": text})
        assert len(index) == 1


def test_boosts_reach_queries_of_every_kind():
    synonyms = {"synonymGraph": {"synonyms": ["tea => tea, chai|0.5"]}}
    with create_index(make_chain(synonyms, "delimitedBoost"), ["pot", "chai mug"]) as index:
        assert index.parse("tea") == lp.SynonymQuery("body", ["tea", "chai"], [1, 0.5])
        assert index.parse('"pot|2 mug|3"') == lp.BoostQuery(lp.PhraseQuery("body", ["pot", "mug"]), 6)
        assert index.search("tea")[0].score < index.search("chai")[0].score
    with create_index(make_chain("delimitedBoost"), ["pot", "mug"]) as index:
        for create_query in (str, lambda text: lp.MultiMatchQuery(text, ["body"])):
            scores = [hit.score for hit in index.search(create_query("pot mug|4"))]
            assert scores == pytest.approx([4 * scores[1], scores[1]])
    with pytest.raises(lp.ArgumentError, match=r"boosts.*\(0, 1\]"):
        lp.SynonymQuery("body", ["a", "b"], [1, 2])


def test_stream_filter_keeps_hidden_attributes():
    @lp.stream_filter("testRepeat")
    def repeat_tokens(tokens):
        for input_token in tokens:
            yield from [input_token, input_token]

    lp.register(repeat_tokens)
    try:
        batch = lp.Analyzer.from_config(make_chain("delimitedBoost", "testRepeat")).analyze_batch(
            ["a|2 b", "", "c|3"]
        )
    finally:
        lp.unregister(repeat_tokens)
    assert batch.boosts.tolist() == [2, 2, 1, 1, 3, 3]


def test_types_from_texts_do_not_exhaust_the_type_ids(monkeypatch):
    chain = make_chain(RANGE_TYPES, {"type": {"types": ["range_0_7"]}}, "typeAsSynonym", "typeAsPayload")
    analyzer = lp.Analyzer.from_config(chain)
    monkeypatch.setattr(token, "MAX_TYPES", 0)  # as if half of the ids were in use
    type_count = token.get_type_count()
    tokens = analyzer.analyze(" ".join(f"{number}-7" for number in range(50)))
    assert [token.term for token in tokens[1::2]] == [f"range_{number}_7" for number in range(1, 50)]
    assert (tokens[0].type, tokens[0].payload) == ("range_1_7", b"range_1_7")
    assert token.get_type_count() == type_count


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"patternTyping": {"patternFile": ["2 a ::: b", "x"]}}, r"patternFile\[1\].*must be integer flags"),
        ({"patternTyping": {"patternFile": ["2 ( ::: b"]}}, r"patternFile\[0\].*is invalid"),
        ({"protectedTerm": {"protected": [], "wrappedFilters": "stop", "trim.x": 1}}, "unknown.*'trim.x'"),
        (
            {"protectedTerm": {"protected": [], "wrappedFilters": ["lowercas"]}},
            r"wrappedFilters\[0\].*lowercase",
        ),
        ({"protectedTerm": {"protected": [], "wrappedFilters": "dialogue"}}, "cannot be wrapped"),
        ({"fingerprint": {"separator": ""}}, "separator must be one character"),
        ({"minHash": {"hashCount": 9999}}, "must be at most 1,048,576"),
        ({"codepointCount": {"min": 2, "max": 1}}, "greater than max"),
    ],
)
def test_invalid_parameters(entry, message):
    with pytest.raises(lp.ConfigError, match=message):
        lp.Analyzer.from_config(make_chain(entry))


def test_graphs_with_exponentially_many_paths():
    text = "tv " * 200
    assert (
        len(analyze_terms(text, {"synonymGraph": SYNONYMS}, {"concatenateGraph": {"maxGraphExpansions": 9}}))
        == 9
    )
    assert len(analyze_terms(text, "keywordRepeat", "concatenateGraph")) == 1
    with pytest.raises(lp.LimitError, match="more than 1,000 paths"):
        analyze_terms(text, *["keywordRepeat"] * 4, {"fixedShingle": {"shingleSize": 4}})


def test_wrapped_filters_load_files_and_are_inlined(tmp_path):
    (tmp_path / "words.txt").write_text("tea\npot\n")
    (tmp_path / "chain.yaml").write_text(
        "tokenizer: whitespace\n"
        "filters: [{protectedTerm: {protected: [pot], wrappedFilters: stop, stop.words: words.txt}}]"
    )
    config = lp.Analyzer.from_config(tmp_path / "chain.yaml").config
    assert config["filters"][0]["protectedTerm"]["wrappedFilters"] == [{"stop": {"words": ["tea", "pot"]}}]
    assert_analyzes_to(config, "tea pot", ["pot"])
    check_analyzer(config, rounds=5)


def test_files_are_loaded_inside_list_and_mapping_parameters(tmp_path):
    arguments = []

    @lp.term_filter("testNestedFiles")
    def create_filter(
        *, lists: list[lp.Words], named: dict[str, lp.Words], paths: list[Path], pair: tuple[str, Path]
    ):
        arguments.extend([lists, named, paths, pair])
        return str

    (tmp_path / "a.txt").write_text("tea\npot\n")
    (tmp_path / "chain.yaml").write_text(
        "tokenizer: whitespace\nfilters:\n"
        "- testNestedFiles: {lists: [a.txt, [x]], named: {k: a.txt}, paths: a.txt, pair: [a.txt, a.txt]}"
    )
    lp.register(create_filter)
    try:
        lp.Analyzer.from_config(lp.Analyzer.from_config(tmp_path / "chain.yaml").config)
    finally:
        lp.unregister(create_filter)
    path = tmp_path / "a.txt"
    assert arguments == 2 * [[("tea", "pot"), ("x",)], {"k": ("tea", "pot")}, [path], ("a.txt", path)]


@pytest.mark.parametrize(
    "entry",
    [
        {"patternReplace": {"pattern": "([aeo])(x)?|$", "replacement": "<$2$1>"}},
        {"patternReplace": {"pattern": "^.|e", "replacement": "", "replace": "first"}},
        {"patternCaptureGroup": {"pattern": "([a-m]+)|(e)?(o)"}},
    ],
)
def test_pattern_kernel_equals_the_library(entry, monkeypatch):
    text = " ".join(random_texts(0, 30))
    monkeypatch.setattr(pattern, "KERNEL_THRESHOLD_CHARACTERS", 10**9)
    expected = analyze_terms(text, entry)
    monkeypatch.setattr(pattern, "KERNEL_THRESHOLD_CHARACTERS", 0)
    assert analyze_terms(text, entry) == expected != text.split()


def make_random_strings(alphabet, count=200):
    return draw_strings(alphabet, count, 14, seed=alphabet)


def assert_same_terms_in_batch(chain, texts, compute_expected):
    batch = lp.Analyzer.from_config(chain).analyze_batch(texts)
    for doc, text in enumerate(texts):
        assert [token.term for token in batch.tokens(doc)] == compute_expected(text), text


def test_word_delimiter_equals_reference():
    def split_words(text):
        terms = []
        for word in text.split():
            for _, run in itertools.groupby(re.findall("[a-z]+|[0-9]+", word), str.isalpha):
                first, *others = run
                terms += [first, first + "".join(others), *others] if others else [first]
        return terms

    chain = make_chain({"wordDelimiter": {"catenateWords": 1, "catenateNumbers": 1}})
    assert_same_terms_in_batch(chain, make_random_strings("ab12-- "), split_words)


def test_fixed_shingle_equals_reference():
    def list_shingles(text):
        stacks = [[word, "c"] if word == "b" else [word] for word in text.split()]
        windows = zip(stacks, stacks[1:], stacks[2:], strict=False)
        return [" ".join(words) for window in windows for words in itertools.product(*window)]

    chain = make_chain({"synonym": {"synonyms": ["b, c"]}}, {"fixedShingle": {"shingleSize": 3}})
    assert_same_terms_in_batch(chain, make_random_strings("ab "), list_shingles)


@pytest.mark.parametrize("skip", [0, 2])
@pytest.mark.parametrize("reverse", [False, True])
def test_path_hierarchy_equals_reference(skip, reverse):
    def list_paths(text):
        segments = re.findall("[^/]*/|[^/]+" if reverse else "/[^/]*|[^/]+", text)
        segments = segments[: max(len(segments) - skip, 0)] if reverse else segments[skip:]
        return [
            "".join(segments[index:] if reverse else segments[: index + 1]) for index in range(len(segments))
        ]

    chain = {"tokenizer": {"pathHierarchy": {"skip": skip, "reverse": reverse}}}
    assert_same_terms_in_batch(chain, make_random_strings("ab/"), list_paths)


@pytest.mark.parametrize("regexp", ["[ab]+", "[ab]*", "[ab]", "a[ab]*", "a?", "ab"])
def test_simple_patterns_equal_reference(regexp):
    texts = [f"{text}." for text in make_random_strings("abc😀")]
    chain = {"tokenizer": {"simplePattern": {"pattern": regexp}}}
    assert_same_terms_in_batch(chain, texts, lambda text: list(filter(None, re.findall(regexp, text))))
    separator = regexp.replace("]*", "]+").removesuffix("?") if regexp[0] == "[" or "?" in regexp else regexp
    chain = {"tokenizer": {"simplePatternSplit": {"pattern": regexp}}}
    assert_same_terms_in_batch(chain, texts, lambda text: list(filter(None, re.split(separator, text))))


def compute_murmur_hash(data):
    """Return the (low, high) halves of MurmurHash3_x64_128."""
    mask, constants = 2**64 - 1, (0x87C37B91114253D5, 0x4CF5AD432745937F)

    def rotate(value, count):
        return ((value & mask) << count | (value & mask) >> 64 - count) & mask

    def mix(value):
        for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53, 1):
            value = ((value & mask) ^ (value & mask) >> 33) * factor & mask
        return value

    state = [0, 0]
    for block in itertools.batched(data, 16, strict=False):
        for half in (0, 1):
            word = int.from_bytes(block[8 * half : 8 * half + 8], "little")
            state[half] ^= rotate(word * constants[half], 31 + 2 * half) * constants[1 - half] & mask
            if len(block) == 16:
                addend = (0x52DCE729, 0x38495AB5)[half]
                state[half] = (rotate(state[half], 27 + 4 * half) + state[1 - half]) * 5 + addend & mask
    low, high = (value ^ len(data) for value in state)
    low, high = mix(low + high), mix(low + 2 * high)
    return (low + high) & mask, (low + 2 * high) & mask


def test_murmur_hash_equals_reference():
    units = np.random.default_rng(0).integers(0, 2**16, 300, np.uint16)
    bounds = np.append(0, np.arange(25).cumsum())
    expected = [compute_murmur_hash(units[start:end].tobytes()) for start, end in itertools.pairwise(bounds)]
    assert list(zip(*hash_strings(units, bounds).tolist(), strict=True)) == expected


@pytest.mark.parametrize("set_size", [1, 3])
def test_min_hash_equals_reference(set_size):
    def list_hashes(text):
        buckets = [set() for _ in range(4)]
        for word in text.split():
            halves = zip(
                compute_murmur_hash(word.encode("utf-16-le")), compute_murmur_hash(bytes(4)), strict=True
            )
            low, high = ((37 * half + addend) % 2**64 for half, addend in halves)
            bucket, value = buckets[high >> 62], high << 64 | low
            if len(bucket) == set_size and value < max(bucket):
                bucket.remove(max(bucket))
            if len(bucket) < set_size:
                bucket.add(value)
        if set_size == 1 and any(buckets):
            buckets = [next(filter(None, buckets[index:] + buckets)) for index in range(4)]
        values = [value for bucket in buckets for value in sorted(bucket)]
        return [value.to_bytes(16).decode("utf-16-be", "surrogatepass") for value in values]

    texts = [" ".join(2 * text) for text in make_random_strings("abcdefghijklmno😀")]
    chain = make_chain({"minHash": {"bucketCount": 4, "hashSetSize": set_size}})
    assert_same_terms_in_batch(chain, texts, list_hashes)


def test_converter_reads_no_file_of_a_wrapped_filter_outside_its_directory(tmp_path):
    (tmp_path / "private.txt").write_text("secret")
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/protected.txt").write_text("tea")
    (tmp_path / "conf/schema.xml").write_text(
        "<schema name='s' version='1.6'><field name='body' type='t'/>"
        "<fieldType name='t' class='solr.TextField'><analyzer><tokenizer name='letter'/>"
        "<filter name='protectedTerm' protected='protected.txt' wrappedFilters='stop' "
        "stop.words='../private.txt'/></analyzer></fieldType></schema>"
    )
    conversion = lp.convert_file(tmp_path / "conf/schema.xml")
    assert "secret" not in conversion.to_yaml()
    assert "../private.txt" in str(conversion.omissions)
