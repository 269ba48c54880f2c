"""XML parsing for untrusted files."""

from typing import Any


def parse_xml(data: bytes) -> Any:
    """Return the root element of `data`, without comments. External entities are not loaded."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)
