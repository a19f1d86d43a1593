"""Read the explorers that an exported page holds, without a browser."""

import base64
import html
import json
import re
import zlib


def runs_in(page):
    """The name and the unpacked data of each entry of each explorer's menu."""
    options = re.findall(r'<option data-run="([^"]*)"[^>]*>([^<]*)</option>', page)
    return [
        (html.unescape(name), json.loads(zlib.decompress(base64.b64decode(data))))
        for data, name in options
    ]


def pictures_of(run):
    """Each step's HTML, by its number."""
    return {
        step["number"]: "".join(run["pieces"][n] for n in step["pieces"]) for step in run["steps"]
    }


def visible_text(page):
    """What a page says with scripts off."""
    page = re.sub(r"(?s)<(style|script)\b.*?</\1>|<div [^>]* hidden=.*?</div>", "", page)
    page = re.sub(r"</(div|p|td)>|<br>", " ", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
