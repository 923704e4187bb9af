"""Loads the templates of a page, with the style sheets and macros that all pages share."""

import base64

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from .._text import counted, listed, listed_briefly
from .arms import look
from .drawings import aspect_ratio
from .tables import Columns, Heading


def page_environment(*packages: str) -> Environment:
    """Those packages have further templates."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(each) for each in (*packages, "curvecall_analysis")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"Columns": Columns, "Heading": Heading, "look": look}
    environment.filters["aspect_ratio"] = aspect_ratio
    environment.filters |= {"counted": counted, "data_uri": _data_uri, "listed": listed}
    environment.filters["listed_briefly"] = listed_briefly
    return environment


def _data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
