"""As tools/search.rs."""

import contextlib
import html
import os
import re
from typing import Any
from urllib.parse import quote

from .common import Json, ToolError, excerpt
from .web import fetch


def search_wikipedia(query: str) -> Json:
    """The text is CC BY-SA."""

    def ask(**parameters: Any) -> Any:
        parameters |= {"action": "query", "format": "json", "formatversion": 2, "origin": "*"}
        agent = {"User-Agent": "Glassloop-export/1"}
        url = "https://en.wikipedia.org/w/api.php"
        return ask_service("Wikipedia", query, "GET", url, params=parameters, headers=agent).get("query", {})

    hits, introductions = ask(list="search", srlimit=3, srsearch=query).get("search", [])[:3], {}
    if hits:
        # Without its introduction, an article has its search snippet.
        with contextlib.suppress(ToolError):
            found = ask(prop="extracts", exintro=1, explaintext=1, pageids="|".join(str(hit["pageid"]) for hit in hits))
            introductions = {page["pageid"]: page.get("extract") for page in found.get("pages", [])}
    results = [
        search_result(
            hit["title"],
            "https://en.wikipedia.org/wiki/" + quote(hit["title"].replace(" ", "_"), safe="").replace("~", "%7E"),
            introductions.get(hit["pageid"]) or html.unescape(re.sub(r"<[^<>]*>", "", hit["snippet"])),
        )
        for hit in hits
    ]
    return {"source": "Wikipedia", "results": results}


def search_tavily(query: str) -> Json:
    key = {"Authorization": f"Bearer {os.environ['TAVILY_API_KEY']}"}
    body = {"query": query, "max_results": 3}
    pages = ask_service("Tavily", query, "POST", "https://api.tavily.com/search", json=body, headers=key)["results"]
    return {
        "source": "Tavily",
        "results": [search_result(own["title"], own["url"], own["content"]) for own in pages[:3]],
    }


def ask_service(service: str, query: str, method: str, url: str, **options: Any) -> Any:
    if not query.strip():
        raise ToolError("The query is empty.")
    status, answer = fetch(service, method, url, **options)
    match answer:
        case {"error": {"info": reason}} | {"detail": {"error": reason}}:
            pass
        case dict() if status == 200:
            return answer
        case _:
            full = "The plan's limit is reached."
            likely = {401: "The key is wrong.", 429: "Too many requests. Wait a minute.", 432: full, 433: full}
            reason = likely.get(status, "Its answer holds no results.")
    raise ToolError(f"{service} failed (HTTP {status}). {reason}")


def search_result(title: str, url: str, text: str) -> Json:
    return {"title": title, "url": url, "excerpt": excerpt(" ".join(text.split()), 900)}
