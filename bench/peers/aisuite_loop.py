"""The weather loop as a notebook runs it. Prints the milliseconds that its second run takes.

Arguments: the model's base URL and the weather stand-in's origin.
"""

import json
import sys
import time

import aisuite
import requests

MODEL_URL, WEATHER_URL = sys.argv[1:]


def get_weather(city: str) -> str:
    """Get the current temperature in one city.

    Args:
        city: A city's English name.
    """
    place = requests.get(f"{WEATHER_URL}/v1/search", params={"name": city}).json()["results"][0]
    reading = requests.get(f"{WEATHER_URL}/v1/forecast", params={"latitude": place["latitude"]}).json()
    return f"{place['name']}: {reading['current']['temperature_2m']} C"


client = aisuite.Client({"openai": {"api_key": "none", "base_url": MODEL_URL}})
# The first run pays for imports, as a notebook's first cell does, and is not counted.
for _ in range(2):
    start = time.perf_counter()
    messages = [{"role": "user", "content": "Go."}]
    client.chat.completions.create(model="openai:test-model", messages=messages, tools=[get_weather], max_turns=3)
print(json.dumps((time.perf_counter() - start) * 1000))
