"""Entities, XIncludes and word lists, which are read only from the schema's directory."""

import pytest

import lucenepy as lp

TYPES = "<fieldType name='string' class='solr.StrField'/>"
NAMESPACE = "xmlns:xi='http://www.w3.org/2001/XInclude'"
SECRET_FIELD = "<field name='secret' type='string'/>"


@pytest.fixture
def convert(tmp_path):
    """Return a function that writes a schema and other files into conf, next to which is a private file."""
    (tmp_path / "conf/parts").mkdir(parents=True)
    (tmp_path / "private.xml").write_text(SECRET_FIELD)
    (tmp_path / "conf/link.xml").symlink_to(tmp_path / "private.xml")

    def convert_body(body, declarations="", files=None):
        for name, content in (files or {}).items():
            (tmp_path / "conf" / name).write_text(content)
        schema = f"<!DOCTYPE schema [{declarations}]><schema version='1.6' {NAMESPACE}>{TYPES}{body}</schema>"
        (tmp_path / "conf/schema.xml").write_text(schema)
        return lp.convert_solr(tmp_path / "conf/schema.xml")

    return convert_body


def test_entities_are_expanded(convert):
    declarations = "<!ENTITY type 'string'><!ENTITY fields SYSTEM 'parts/a%20b.xml'>"
    files = {"parts/a b.xml": "<field name='a' type='&type;'/><field name='b' type='string'/>"}
    conversion = convert("&fields;", declarations, files)
    assert conversion == lp.Conversion({"fields": {"a": {"type": "keyword"}, "b": {"type": "keyword"}}}, ())


def test_xincludes_are_relative_to_the_including_file(convert):
    files = {
        "parts/all.xml": f"<fields {NAMESPACE}><xi:include href='a.xml' xpointer='element(/1/2)'/></fields>",
        "parts/a.xml": "<fields><field name='x' type='string'/><field name='a' type='string'/></fields>",
    }
    fallback = (
        "<xi:include href='no.xml'><xi:fallback><field name='b' type='string'/></xi:fallback></xi:include>"
    )
    conversion = convert(f"<xi:include href='parts/all.xml'/>{fallback}", files=files)
    assert (list(conversion.config["fields"]), conversion.omissions) == (["a", "b"], ())


@pytest.mark.parametrize(
    "reference", ["absent.xml", "../private.xml", "link.xml", "{}", "file://{}", "parts"]
)
def test_other_references_are_left_out_and_named(convert, tmp_path, reference):
    reference = reference.format(tmp_path / "private.xml")
    for conversion in (
        convert(f"<xi:include href='{reference}'/>"),
        convert("&e;", f"<!ENTITY e SYSTEM '{reference}'>"),
    ):
        assert conversion.config == {}
        [omission] = conversion.omissions
        assert omission.startswith(f"include {reference}: left out")


@pytest.mark.parametrize("name", ["../private.xml", "link.xml"])
@pytest.mark.parametrize(
    "attributes",
    [
        "name='stop' words='{}'",
        "name='protectedTerm' protected='words.txt' wrappedFilters='stop' stop.words='{}'",
        "name='hunspellStem' dictionary='{0}' affix='{0}'",
    ],
)
def test_word_lists_outside_the_directory_are_not_read(convert, attributes, name):
    analyzer = f"<analyzer><tokenizer name='letter'/><filter {attributes.format(name)}/></analyzer>"
    conversion = convert(
        f"<fieldType name='t' class='TextField'>{analyzer}</fieldType>", "", {"words.txt": "a"}
    )
    assert conversion.config == {"analyzers": {"t": {"tokenizer": "letter"}}}
    assert f"{name} is outside" in conversion.omissions[0]


@pytest.mark.parametrize("body", ["&e9;", "<field name='&e9;'/>"])
def test_entity_expansion_is_limited(convert, body):
    declarations = "".join(f"<!ENTITY e{level + 1} '{f'&e{level};' * 10}'>" for level in range(9))
    with pytest.raises(lp.ConfigError, match="limit"):
        convert(body, f"<!ENTITY e0 '{'x' * 1000}'>{declarations}")


def test_include_expansion_is_limited(convert):
    files = {
        f"{level}.xml": f"<a {NAMESPACE}>{f'<xi:include href="{level + 1}.xml"/>' * 20}</a>"
        for level in range(4)
    }
    with pytest.raises(lp.ConfigError, match="limit"):
        convert("<xi:include href='0.xml'/>", files=files | {"4.xml": "<a/>"})


@pytest.mark.parametrize(
    ("body", "message"),
    [("<xi:include href='schema.xml'/>", "includes itself"), ("<a>" * 100, "nested deeper")],
)
def test_unbounded_nesting_is_rejected(convert, body, message):
    with pytest.raises(lp.ConfigError, match=message):
        convert(body)
