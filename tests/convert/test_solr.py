import pytest

import lucenepy as lp
from lucenepy.errors import ConfigError
from lucenepy.index.config import load_config
from lucenepy.testing import assert_analyzes_to

SCHEMA = """<?xml version="1.0" encoding="UTF-8"?>
<schema name="books" version="1.6">
  <uniqueKey>id</uniqueKey>
  <field name="id" type="string"/>
  <field name="_version_" type="plong"/>
  <field name="year" type="plong" stored="false"/>
  <field name="body" type="prose"/>
  <field name="coordinates" type="location"/>
  <dynamicField name="*_s" type="string"/>
  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="plong" class="solr.LongPointField"/>
  <fieldType name="location" class="solr.RandomSortField"/>
  <fieldType name="prose" class="solr.TextField" positionIncrementGap="100">
    <analyzer type="index">
      <charFilter class="solr.HTMLStripCharFilterFactory"/>
      <tokenizer class="solr.StandardTokenizerFactory" maxTokenLength="20"/>
      <filter class="solr.StopFilterFactory" words="lang/stop.txt" ignoreCase="true"/>
      <filter name="lowercase" colour="red"/>
      <filter class="com.example.MagicFilterFactory"/>
      <filter class="solr.PorterStemFilterFactory"/>
    </analyzer>
    <analyzer type="query" class="org.apache.lucene.analysis.en.EnglishAnalyzer"/>
  </fieldType>
</schema>
"""


def convert_schema(directory, schema, encoding="utf-8"):
    (directory / "conf/lang").mkdir(parents=True, exist_ok=True)
    (directory / "conf/lang/stop.txt").write_text("# short words\nno\nthe\n007\n")
    (directory / "conf/managed-schema").write_text(schema, encoding)
    return lp.convert_file(directory / "conf/managed-schema")


def make_field_type(*elements):
    return f"<fieldType name='t' class='solr.TextField'><analyzer>{''.join(elements)}</analyzer></fieldType>"


def test_word_lists_are_inlined_in_the_yaml(tmp_path):
    (tmp_path / "books.yaml").write_text(convert_schema(tmp_path, SCHEMA).to_yaml())
    analyzer = load_config(tmp_path / "books.yaml").analyzers["prose"]
    assert [token.term for token in analyzer.analyze("No <b>Rowing</b> 007 boats")] == ["row", "boat"]


def test_fields_are_converted(tmp_path):
    config = convert_schema(tmp_path, SCHEMA).config
    assert config["id_field"] == "id"
    assert config["analyzers"]["prose_query"] == "english"
    assert config["fields"] == {
        "id": {"type": "keyword"},
        "year": {"type": "integer", "stored": False},
        "body": {"type": "text", "analyzer": "prose", "search_analyzer": "prose_query"},
    }


def test_every_omission_is_reported(tmp_path):
    omissions = convert_schema(tmp_path, SCHEMA).omissions
    names = ["colour", "Magic", "field coordinates"]
    assert [name in omission for name, omission in zip(names, omissions, strict=True)] == [True] * 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_schema_encoding_is_detected(tmp_path, encoding):
    schema = SCHEMA.partition("\n")[2].replace("\n", "\r\n")
    assert convert_schema(tmp_path, schema, encoding) == convert_schema(tmp_path, SCHEMA)


def test_unknown_tokenizer_is_replaced(tmp_path):
    conversion = convert_schema(tmp_path, make_field_type("<tokenizer class='a.MagicTokenizerFactory'/>"))
    assert conversion.config == {"analyzers": {"t": {"tokenizer": "standard"}}}
    assert "Magic is left out" in conversion.omissions[0]


@pytest.mark.parametrize("attributes", ["class='solr.ICUFoldingFilterFactory'", "name='icuNormalizer2'"])
def test_icu_filter_folds_case(tmp_path, attributes):
    conversion = convert_schema(tmp_path, make_field_type(f"<tokenizer name='icu'/><filter {attributes}/>"))
    assert_analyzes_to(conversion.config["analyzers"]["t"], "BOAT", ["boat"])


def test_managed_lists_are_inlined(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/_schema_analysis_stopwords_a.json").write_text('{"managedList": ["the"]}')
    (tmp_path / "conf/_schema_analysis_synonyms_a.json").write_text(
        '{"initArgs": {"ignoreCase": true}, "managedMap": {"TV": ["a,b"]}}'
    )
    filters = "<filter name='managedStop' managed='a'/><filter name='managedSynonymGraph' managed='a'/>"
    conversion = convert_schema(tmp_path, make_field_type("<tokenizer name='letter'/>", filters))
    assert_analyzes_to(conversion.config["analyzers"]["t"], "the tv", ["a,b"])


@pytest.mark.parametrize(
    ("tokenizer", "text"), [("japanese", "東京"), ("korean", "서울"), ("hmmChinese", "北京")]
)
def test_segmenter_is_replaced_with_or_without_its_extra(tmp_path, tokenizer, text):
    conversion = convert_schema(tmp_path, make_field_type(f"<tokenizer name='{tokenizer}' mode='search'/>"))
    assert_analyzes_to(conversion.config["analyzers"]["t"], text, [text])
    assert "is replaced by" in conversion.omissions[0]


def test_deprecated_components_are_replaced(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/synonyms.txt").write_text("wi fi => radio\n")
    field_type = make_field_type(
        "<tokenizer class='solr.LowerCaseTokenizerFactory'/><filter class='solr.StandardFilterFactory'/>",
        "<filter class='solr.SynonymFilterFactory' synonyms='synonyms.txt'",
        " tokenizerFactory='solr.PatternTokenizerFactory' tokenizerFactory.pattern=' '/>",
        "<filter class='solr.WordDelimiterGraphFilterFactory' catenateWords='1'/>",
    )
    conversion = convert_schema(tmp_path, field_type)
    assert conversion.omissions == ()
    assert_analyzes_to(conversion.config["analyzers"]["t"], "Wi-Fi", ["radio"])


def test_legacy_defaults_and_property_defaults_are_applied(tmp_path):
    field_type = make_field_type(
        "<tokenizer name='letter'/><filter name='snowballPorter' language='${language:German}'/>",
        "<filter class='solr.EdgeNGramFilterFactory' maxGramSize='9' luceneMatchVersion='4.3'/>",
    )
    conversion = convert_schema(tmp_path, field_type)
    assert conversion.omissions == ()
    assert_analyzes_to(conversion.config["analyzers"]["t"], "häuser", ["h", "ha", "hau", "haus"])


def test_unsupported_setting_is_reported(tmp_path):
    schema = SCHEMA.replace('Gap="100"', 'Gap="100" omitPositions="true" omitNorms="false"')
    schema = schema.replace("<uniqueKey>", "<defaultSearchField>body</defaultSearchField><uniqueKey>")
    conversion = convert_schema(tmp_path, schema)
    assert set(conversion.omissions) - set(convert_schema(tmp_path, SCHEMA).omissions) == {
        "field body: the setting omitPositions is left out"
    }
    assert conversion.config["default_fields"] == ["body"]


def test_invalid_parameter_value_is_reported(tmp_path):
    field_type = make_field_type("<tokenizer name='letter'/><filter name='patternReplace' pattern='(a'/>")
    [omission] = convert_schema(tmp_path, field_type).omissions
    assert "a group is not closed" in omission


def test_missing_file_keeps_its_name(tmp_path):
    name = "absent.txt"
    conversion = convert_schema(
        tmp_path, make_field_type(f"<tokenizer name='letter'/><filter name='stop' words='{name}'/>")
    )
    assert conversion.config["analyzers"]["t"]["filters"] == [{"stop": {"words": name}}]
    assert name in conversion.omissions[0]


def test_newline_in_a_name_is_escaped_in_the_yaml_comment(tmp_path):
    conversion = convert_schema(tmp_path, "<fieldType name='a&#10;id_field: b' class='X'/>")
    assert conversion.to_yaml().splitlines()[1:] == ["{}"]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (f"<schema version='x'>{make_field_type()}</schema>", "version must be a number"),
        ("<schema>\n<field></schema>", "line 2"),
        ("<config/>", "not a Solr schema"),
    ],
)
def test_invalid_file_is_rejected(tmp_path, schema, message):
    with pytest.raises(ConfigError, match=message):
        convert_schema(tmp_path, schema)
