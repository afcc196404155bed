"""As tools/samples.rs."""

from typing import Any

from .common import Json, ToolError
from .place import lies_in, read_city
from .settings import SAMPLE_WEATHER, UNKNOWN_CITY


def get_weather(city: str) -> Any:
    return find_sample(city)["get_weather"]


def get_forecast(city: str) -> Any:
    return find_sample(city)["get_forecast"]


def find_sample(city: str) -> Json:
    _, (name, *qualifiers) = read_city(city)
    for sample in SAMPLE_WEATHER:
        forecast = sample["get_forecast"]
        place = {"admin1": forecast["region"], "country": forecast["country"]}
        if forecast["city"].lower() == name.lower() and all(lies_in(place, qualifier) for qualifier in qualifiers):
            return sample
    raise ToolError(UNKNOWN_CITY)
