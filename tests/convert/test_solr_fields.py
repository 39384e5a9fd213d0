"""The fields of a Solr schema, checked by indexing and searching."""

import pytest

import lucenepy as lp
from lucenepy.index.config import load_config

TYPES = """
<fieldType name="string" class="solr.StrField"/>
<fieldType name="int" class="solr.SortableIntField"/>
<fieldType name="date" class="solr.DatePointField"/>
<fieldType name="ignored" class="solr.StrField" indexed="false" stored="false" docValues="false"/>
<fieldType name="text" class="solr.TextField" positionIncrementGap="100">
  <analyzer class="org.apache.lucene.analysis.standard.StandardAnalyzer"/>
</fieldType>
<field name="id" type="string" stored="false"/>
<uniqueKey>id</uniqueKey>
"""


@pytest.fixture
def convert(tmp_path):
    def convert_body(body, version="1.6"):
        attribute = f"version='{version}'" if version else ""
        (tmp_path / "schema.xml").write_text(f"<schema {attribute}>{TYPES}{body}</schema>")
        conversion = lp.convert_solr(tmp_path / "schema.xml")
        (tmp_path / "converted.yaml").write_text(conversion.to_yaml(), "utf-8")
        load_config(tmp_path / "converted.yaml")
        return conversion

    return convert_body


def list_matching_queries(conversion, document, *queries):
    with lp.Index.temporary(conversion.config) as index:
        with index.writer() as writer:
            writer.add({"id": "1", **document})
        return [query for query in queries if index.count(query)]


def test_copy_fields_expand_globs_and_dynamic_names(convert):
    conversion = convert("""
        <field name="title_t" type="text"/> <field name="all" type="text" stored="false"/>
        <dynamicField name="*_t" type="text"/> <dynamicField name="*_s" type="string" stored="false"/>
        <copyField source="*_t" dest="all"/> <copyField source="author_t" dest="author_s"/>
        <copyField source="tag_*" dest="all"/> <copyField source="all" dest="all"/>
    """)
    document = {"title_t": "Oar", "author_t": "Ann Orme", "note_t": "hat", "tag_a_s": "red", "b_s": "blue"}
    queries = "all:oar", "all:orme", "all:hat", "all:red", 'author_s:"Ann Orme"'
    assert list_matching_queries(conversion, document, *queries, "all:blue") == list(queries)
    assert conversion.omissions == ()


def test_copy_glob_does_not_change_which_pattern_wins(convert):
    conversion = convert("""
        <dynamicField name="*_d" type="date"/> <dynamicField name="extras_*" type="text"/>
        <field name="all" type="text" stored="false"/> <copyField source="extras_*" dest="all"/>
    """)
    assert list_matching_queries(conversion, {"extras_a_d": "oar"}, "all:oar") == ["all:oar"]


def test_glob_target_applies_to_explicit_and_dynamic_fields(convert):
    conversion = convert("""
        <field name="a_t" type="text"/> <dynamicField name="*_t" type="text"/>
        <dynamicField name="*_s" type="string" stored="false"/> <copyField source="*_t" dest="*_s"/>
    """)
    queries = ["a_s:Oar", "b_s:Hat"]
    assert list_matching_queries(conversion, {"a_t": "Oar", "b_t": "Hat"}, *queries, "a_s:Hat") == queries
    assert not conversion.omissions


@pytest.mark.parametrize(
    ("elements", "expected"),
    [
        ("", ["title"]),
        ("<initParams path='/update/**, /select'>{df}</initParams>", ["body"]),
        ("<initParams path='/update/**'>{df}</initParams>", ["title"]),
        ("<requestHandler name='search' default='true'>{df}</requestHandler>", ["body"]),
        ("<requestHandler name='/browse'>{qf}</requestHandler>", ["title"]),
        ("<requestHandler name='/select'>{id}</requestHandler>", ["title"]),
        ("<requestHandler name='/select'>{df}{qf}</requestHandler>", ["body^2.5", "note_t"]),
    ],
)
def test_default_fields_come_from_solrconfig(convert, tmp_path, elements, expected):
    parameters = {
        "df": "<str name='df'>body</str>",
        "id": "<str name='df'>id</str>",
        "qf": "<str name='defType'>edismax</str><str name='qf'>body^2.5\n note_t year absent title^x</str>",
    }
    sections = {name: f"<lst name='defaults'>{content}</lst>" for name, content in parameters.items()}
    (tmp_path / "solrconfig.xml").write_text(f"<config>{elements.format(**sections)}</config>")
    conversion = convert("""
        <field name="title" type="text"/> <field name="body" type="text"/> <field name="year" type="int"/>
        <dynamicField name="*_t" type="text"/> <defaultSearchField>title</defaultSearchField>
    """)
    assert conversion.config["default_fields"] == expected
    assert list_matching_queries(conversion, {"title": "oar", "body": "oar"}, "oar") == ["oar"]
    subjects = [omission.partition(":")[0] for omission in conversion.omissions]
    assert subjects == (["qf year, absent", "qf title^x"] if "note_t" in expected else [])


def test_invalid_solrconfig_is_reported(convert, tmp_path):
    (tmp_path / "solrconfig.xml").write_text("<config>")
    [omission] = convert("").omissions
    assert omission.startswith("file solrconfig.xml: its default fields are left out")


@pytest.mark.parametrize(
    ("tokenizer", "filters", "text", "expected"),
    [
        ("RussianLetter", ["RussianLowerCase", "RussianStem"], "ЛОДКАМИ", ["лодк"]),
        ("Whitespace", ["FrenchStem"], "chevaux", ["cheval"]),
        ("Chinese", [], "Oar 中文", ["oar", "中", "文"]),
        ("LowerCase", ["Standard", "ISOLatin1Accent", "EnglishPorter"], "Cafés", ["cafe"]),
        ("Whitespace", ["EdgeNGram side='back' minGramSize='2' maxGramSize='3'"], "boat", ["at", "oat"]),
        ("EdgeNGram side='back' maxGramSize='2'", [], "a boat", ["t", "at"]),
        ("Standard", ["LowerCase", "ThaiWord"], "Oar ภาษาไทย", ["oar", "ภาษา", "ไทย"]),
    ],
)
def test_components_of_solr_3_are_replaced(convert, tokenizer, filters, text, expected):
    def format_element(tag, component):
        name, _, attributes = component.partition(" ")
        return f"<{tag} class='solr.{name}{tag.title()}Factory' {attributes}/>"

    chain = format_element("tokenizer", tokenizer) + "".join(
        format_element("filter", name) for name in filters
    )
    conversion = convert(
        f"<fieldType name='old' class='solr.TextField'><analyzer>{chain}</analyzer></fieldType>"
    )
    analyzer = lp.Analyzer.from_config(conversion.config["analyzers"]["old"])
    assert [token.term for token in analyzer.analyze(text)] == expected


def test_invalid_copies_are_left_out(convert):
    conversion = convert("""
        <field name="day" type="date"/> <field name="n" type="int"/>
        <copyField source="day" dest="n"/> <copyField source="n" dest="id"/> <copyField source="n" dest="x"/>
    """)
    assert [omission.partition(" is left out")[0] for omission in conversion.omissions] == [
        "field day: the copy to n",
        "field n: the copy to id",
        "field n: the copy to x",
    ]


@pytest.mark.parametrize(("version", "is_phrase"), [(None, True), ("1.3", True), ("1.4", False)])
def test_version_decides_whether_words_become_phrases(convert, version, is_phrase):
    conversion = convert("<field name='body' type='text'/>", version)
    matches = list_matching_queries(conversion, {"body": "fi wi"}, "wi-fi", "fi-wi", "wi fi")
    assert matches == ["wi-fi", "fi-wi", "wi fi"][is_phrase:]


@pytest.mark.parametrize(
    ("version", "attributes", "expected"),
    [
        ("1.5", "stored='false' indexed='false' docValues='true'", {"stored": False}),
        ("1.6", "stored='false' docValues='true'", {}),
        ("1.6", "stored='false' docValues='true' useDocValuesAsStored='false'", {"stored": False}),
        ("1.6", "stored='false'", {"stored": False}),
        ("1.6", "indexed='false'", {"indexed": False}),
        ("1.7", "stored='false' indexed='false'", {}),
    ],
)
def test_doc_values_follow_the_version(convert, version, attributes, expected):
    conversion = convert(f"<field name='a' type='string' {attributes}/>", version)
    assert conversion.config["fields"]["a"] == {"type": "keyword", **expected}


def test_field_overrides_the_properties_of_its_type(convert):
    conversion = convert("""
        <fieldType name="t" class="solr.SortableTextField" omitNorms="true" autoGeneratePhraseQueries="true"
            positionIncrementGap="100"><analyzer><tokenizer name="letter"/></analyzer></fieldType>
        <field name="a" type="t"/> <field name="b" type="t" omitNorms="false"/>
    """)
    settings = {"type": "text", "analyzer": "t", "sortable": True, "auto_generate_phrase_queries": True}
    assert conversion.config["fields"]["a"] == settings | {"norms": False}
    assert conversion.config["fields"]["b"] == settings


def test_constant_defaults_apply_and_others_are_reported(convert):
    conversion = convert("""
        <field name="n" type="int" default="7"/> <field name="m" type="int" default="many"/>
        <field name="day" type="date" default="NOW/DAY"/> <field name="added" type="date" default="NOW"/>
    """)
    assert list_matching_queries(conversion, {}, "n:7", "m:*", "day:*", "added:*") == ["n:7", "added:*"]
    assert [omission.partition(":")[0] for omission in conversion.omissions] == ["field m", "field day"]


def test_documents_with_unsupported_or_ignored_fields_are_accepted(convert):
    conversion = convert("""
        <fieldType name="money" class="solr.CurrencyFieldType"/> <field name="price" type="money"/>
        <field name="raw" type="ignored"/> <field name="body" type="text" stored="false"/>
        <copyField source="raw" dest="body"/> <dynamicField name="*" type="ignored"/>
    """)
    assert list_matching_queries(conversion, {"price": "1,USD", "raw": "Oar", "x": 1}, "oar") == ["oar"]
    assert "CurrencyFieldType" in conversion.omissions[0]


def test_points_and_vectors_are_converted(convert):
    conversion = convert("""
        <fieldType name="location" class="solr.LatLonPointSpatialField"/> <field name="at" type="location"/>
        <fieldType name="v" class="solr.DenseVectorField" vectorDimension="2"/> <field name="v" type="v"/>
    """)
    query = 'at:"53.7,-0.3"~9000'
    assert list_matching_queries(conversion, {"at": "53.74,-0.33", "v": [1, 0]}, query) == [query]
    assert conversion.config["fields"]["v"] == {"type": "vector", "dimensions": 2, "similarity": "euclidean"}


def test_collation_field_sorts_by_its_locale(convert):
    conversion = convert("""
        <fieldType name="sv" class="solr.ICUCollationField" locale="sv" strength="primary" caseLevel="false"/>
        <field name="name" type="sv"/>
    """)
    with lp.Index.temporary(conversion.config) as index:
        with index.writer() as writer:
            for name in "ä", "Z", "b":
                writer.add({"id": name, "name": name})
        assert [hit.id for hit in index.search("*:*", sort="name")] == ["b", "Z", "ä"]


def test_similarities_are_converted(convert):
    conversion = convert("""
        <similarity class="solr.SchemaSimilarityFactory">
          <str name="defaultSimFromFieldType">s</str></similarity>
        <fieldType name="s" class="solr.StrField">
          <similarity class="solr.LMJelinekMercerSimilarityFactory"/></fieldType>
        <fieldType name="t" class="solr.TextField"><analyzer><tokenizer name="letter"/></analyzer>
          <similarity class="solr.DFRSimilarityFactory"><str name="basicModel">I(ne)</str>
            <str name="afterEffect">B</str><str name="normalization">H2</str><float name="c">7</float>
          </similarity></fieldType>
        <field name="a" type="t"/>
    """)
    assert conversion.omissions == ()
    assert conversion.config["similarity"] == {"lmJelinekMercer": {"lambda": 0.7}}
    assert conversion.config["fields"]["a"]["similarity"] == {
        "dfr": {"basicModel": "Ine", "afterEffect": "B", "normalization": "H2", "c": 7}
    }


@pytest.mark.parametrize(
    ("java_class", "expected"),
    [("org.apache.lucene.search.similarities.ClassicSimilarity", "classic"), ("com.example.Custom", None)],
)
def test_global_similarity_is_converted_or_reported(convert, java_class, expected):
    conversion = convert(f"<similarity class='{java_class}'/>")
    assert (conversion.config.get("similarity"), len(conversion.omissions)) == (expected, expected is None)


def test_equal_omissions_share_a_line(convert):
    conversion = convert("".join(f"<field name='f{number}' type='absent'/>" for number in range(50)))
    assert conversion.omissions == (
        "field f0, f1, f2, f3 and 46 more: left out, because its type absent is undefined",
    )
