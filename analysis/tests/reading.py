"""Reads the report and the plots back as text."""

from html.parser import HTMLParser
from xml.etree import ElementTree


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.addresses, self.rows, self.text = set(), [], [], ""
        self.scripts = self._row_start = 0
        self.feed(file.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.scripts += tag == "script"
        self.addresses += [value for name, value in attrs if name in ("src", "href")]
        self.text += "" if tag == "a" else " "  # a term's link is within a sentence
        if tag == "tr":
            self._row_start = len(self.text)

    def handle_endtag(self, tag):
        if tag == "tr":
            self.rows.append(" ".join(self.text[self._row_start :].split()))

    def handle_data(self, data):
        self.text += "" if self.lasttag in ("script", "style") else data


def svg_text(file):
    texts = ElementTree.parse(file).iter("{http://www.w3.org/2000/svg}text")
    return " ".join("".join(text.itertext()) for text in texts)
