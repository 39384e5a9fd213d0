"""Reads the default query parameters from the solrconfig.xml beside a schema."""

from xml.etree.ElementTree import Element

from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.omissions import OmissionLog
from lucenepy.convert.solr_xml import SchemaReader, get_text
from lucenepy.errors import ConfigError

_FILE_NAME = "solrconfig.xml"
_HANDLER_PATHS = {"/select", "/*", "/**"}


def read_query_parameters(builder: ConfigBuilder) -> dict[str, str]:
    """Return the parameters of the handler for `/select`, or none if there is no solrconfig.xml."""
    try:
        if not builder.directory.has_file(_FILE_NAME):
            return {}
        # Its includes are mostly about caches and replication, so missing ones are not reported.
        reader = SchemaReader(builder.directory.path / _FILE_NAME, builder.directory, OmissionLog())
        config = reader.read_schema()
    except ConfigError as error:
        cause = builder.directory.remove_location(error)
        builder.omissions.add(f"file {_FILE_NAME}", f"its default fields are left out: {cause}")
        return {}
    sources = [
        element
        for element in config.iter("initParams")
        if not _HANDLER_PATHS.isdisjoint(map(str.strip, element.get("path", "").split(",")))
    ]
    sources += _find_search_handlers(config)[:1]
    return {
        parameter.get("name", ""): get_text(parameter)
        for section in ("defaults", "invariants")
        for source in sources
        for parameter in source.iterfind(f"lst[@name='{section}']/*")
    }


def _find_search_handlers(config: Element) -> list[Element]:
    """Return the candidates in order of precedence. Older versions use the default handler for `/select`."""
    conditions = "@name='/select'", "@default='true'", "@name='standard'"
    return [handler for test in conditions for handler in config.iterfind(f".//requestHandler[{test}]")]
