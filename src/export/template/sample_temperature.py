"""As get_current_weather in tools/practice.rs."""

from .city_names import english_name
from .common import Json, ToolError
from .settings import SAMPLE_CELSIUS, UNKNOWN_CITY


def get_current_weather(location: str, unit: str) -> Json:
    city = english_name(location.split(",")[0].strip()).title()
    if city not in SAMPLE_CELSIUS:
        raise ToolError(UNKNOWN_CITY)
    temperature = (SAMPLE_CELSIUS[city] * 18 + 320) / 10 if unit == "fahrenheit" else SAMPLE_CELSIUS[city]
    return {"location": city, "temperature": temperature, "unit": unit, "note": "made-up sample values"}
