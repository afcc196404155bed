"""As tools/open_meteo.rs, weather.rs and forecast.rs."""

import itertools
import time
from typing import Any

from .common import Json, ToolError
from .place import lies_in, read_city
from .settings import LANGUAGES, TOOL_SECONDS
from .web import fetch


def get_weather(city: str) -> str:
    place, reading = look_up_weather(city)
    temperature = reading.get("current", {}).get("temperature_2m")
    if temperature is None:
        raise ToolError(f"Open-Meteo has no current temperature for {place['name']}.")
    return f"{place['name']}: {temperature} C"


def get_forecast(city: str) -> Json:
    place, reading = look_up_weather(city)
    tomorrow = {name: days[1] for name, days in reading.get("daily", {}).items() if days and len(days) > 1}
    if not tomorrow.get("time"):
        raise ToolError(f"Open-Meteo has no forecast for tomorrow in {place['name']}.")
    return {
        "city": place["name"],
        "region": place.get("admin1"),
        "country": place.get("country"),
        "date": tomorrow["time"],
        "timezone": reading.get("timezone"),
        "minimum_temperature_c": tomorrow.get("temperature_2m_min"),
        "maximum_temperature_c": tomorrow.get("temperature_2m_max"),
        "maximum_precipitation_probability_percent": tomorrow.get("precipitation_probability_max"),
    }


def look_up_weather(city: str) -> tuple[Json, Json]:
    """A city's place and its reading. Weather data by Open-Meteo.com (CC BY 4.0)."""
    place = find_place(city)
    return place, ask_open_meteo(
        "https://api.open-meteo.com/v1/forecast",
        latitude=place.get("latitude", 0),
        longitude=place.get("longitude", 0),
        current="temperature_2m",
        daily="temperature_2m_min,temperature_2m_max,precipitation_probability_max",
        timezone="auto",
        forecast_days=2,
    )


def find_place(city: str) -> Json:
    qualified, (name, *qualifiers) = read_city(city)
    language = next((code for first, last, code in LANGUAGES if any(first <= c <= last for c in name)), "en")
    # Not every version of the service understands a qualifier. Paris, Texas must never become Paris, France.
    for search, unapplied in [(qualified, []), (name, qualifiers)] if qualifiers else [(name, [])]:
        url = "https://geocoding-api.open-meteo.com/v1/search"
        answer = ask_open_meteo(url, name=search, count=10, language=language)
        found: list[Json] = [own for own in answer.get("results", []) if language == "en" or "population" in own]
        for place in found:
            if all(lies_in(place, qualifier) for qualifier in unapplied):
                return place
    others = f" Found instead: {'; '.join(map(full_name, found[:4]))}." if found else ""
    advice = "" if qualified.isascii() else " Try its English name."
    raise ToolError(f'No place matches "{city.strip()}".{others}{advice}')


def full_name(place: Json) -> str:
    parts = [place[key] for key in ("name", "admin1", "country") if key in place]
    return ", ".join(part for part, _ in itertools.groupby(parts))


def ask_open_meteo(url: str, **parameters: Any) -> Json:
    deadline = time.monotonic() + TOOL_SECONDS
    while time.monotonic() < deadline:
        status, answer = fetch("Open-Meteo", "GET", url, params=parameters)
        if status == 200 and isinstance(answer, dict) and not answer.get("error"):
            return answer
        reason = answer.get("reason") if isinstance(answer, dict) else None
        if status != 429 or "concurrent" not in str(reason):
            raise ToolError(f"Open-Meteo failed: {reason or f'its answer (HTTP {status}) holds no data.'}")
        # Others at this address have requests outstanding. It clears in a moment.
        time.sleep(0.5)
    raise TimeoutError
