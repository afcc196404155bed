"""As Query and Place in tools/open_meteo.rs."""

import re

from .city_names import english_name
from .common import Json, ToolError, excerpt
from .settings import REGION_CODES


def read_city(city: str) -> tuple[str, list[str]]:
    """A city such as "Boston, MA": what to search for first, and its name followed by its qualifiers."""
    if len(city.encode()) > 200:
        raise ToolError(f'"{excerpt(city, 40)}" is too long for a city\'s name.')
    parts = [part.strip() for part in city.split(",") if part.strip()]
    if not parts:
        raise ToolError("The city is empty.")
    english = [english_name(part) for part in parts]
    if not city.isascii() and "".join(english).isascii():
        return ", ".join(english), english
    return city.strip(), parts


def lies_in(place: Json, qualifier: str) -> bool:
    def simple(text: str) -> str:
        return re.sub("[.,]", "", text.lower()).strip()

    wanted = simple(qualifier)
    for name in [simple(place.get(key) or "") for key in ("admin1", "country", "country_code")]:
        initials = "".join(word[:1] for word in name.split(" "))
        is_named = name.removeprefix("the ") == wanted.removeprefix("the ") or [wanted, name] in REGION_CODES
        if is_named or len(initials) > 1 and initials == wanted:
            return True
    return False
