"""Lines on a map, as KML 2.2 (OGC 07-147r2)."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def kml_bytes(geojson: Mapping[str, Any], name: str, style: str, colours: Mapping[str, str]) -> bytes:
    """Each line is called by its property `name`, and has the colour, as `#rrggbb`, of its property `style`."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    for label, colour in colours.items():
        own = SubElement(document, "Style", id=label)
        line = SubElement(own, "LineStyle")
        _add(line, "color", f"ff{colour[5:7]}{colour[3:5]}{colour[1:3]}".lower())
        _add(line, "width", 3)
    for feature in geojson["features"]:
        properties, geometry, mark = feature["properties"], feature["geometry"], SubElement(document, "Placemark")
        _add(mark, "name", properties[name])
        # A viewer shows the description as HTML, so users' text is escaped for that as well as for XML.
        known = {key: value for key, value in properties.items() if value not in (None, "")}
        _add(mark, "description", "<br>".join(escape(f"{key}: {value}") for key, value in known.items()))
        _add(mark, "styleUrl", f"#{properties[style]}")
        is_cut = geometry["type"] == "MultiLineString"
        parent = SubElement(mark, "MultiGeometry") if is_cut else mark
        for points in geometry["coordinates"] if is_cut else [geometry["coordinates"]]:
            line = SubElement(parent, "LineString")
            _add(line, "tessellate", 1)
            _add(line, "coordinates", " ".join(f"{east:.7f},{north:.7f}" for east, north in points))
    return tostring(root, "utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, text: object) -> None:
    SubElement(parent, tag).text = _NOT_IN_XML.sub("\ufffd", str(text))
