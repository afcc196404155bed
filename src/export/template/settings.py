"""Stands for what python.rs writes. It is never exported."""

from collections.abc import Callable
from typing import Any

BASE_URL = KEY_VARIABLE = MODEL = SYSTEM = REMINDER = DATABASE_SQL = YOUR_CODE = YOUR_LOOP = UNKNOWN_CITY = ""
MAX_TURNS = 0
TOOL_SECONDS = 0.0
NEEDS_KEY = KEEP_HISTORY = False
PROMPTS: list[str] = []
TOOL_CHOICE: str | None = None
OPTIONS: dict[str, Any] = {}
ACT: dict[str, Any] = {}
TOOLS: list[dict[str, Any]] = []
QUIRKS: list[str] = []
REMEDIES: list[tuple[list[str], str, str]] = []
ENDINGS: dict[str, str] = {}
SAMPLE_TABLES: dict[str, Any] = {}
SAMPLE_CELSIUS: dict[str, float] = {}
SAMPLE_WEATHER: list[dict[str, Any]] = []
REGION_CODES: list[list[str]] = []
KOREAN_NAMES: dict[str, str] = {}
LANGUAGES: list[list[str]] = []
FUNCTIONS: dict[str, Callable[..., Any]] = {}
FULL_CHECKS: dict[str, Callable[[dict[str, Any], Any], None]] = {}
invoke: Callable[..., Any] = print
as_json: Callable[..., Any] = print
