"""As tools/clock.rs."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from .common import ToolError, excerpt


def get_current_time(timezone_name: str = "") -> str:
    name = timezone_name.strip()
    return datetime.now(find_zone(name) if name else None).strftime("%H:%M:%S")


def find_zone(name: str) -> tzinfo:
    if offset := re.fullmatch(r"([+-])([01][0-9]|2[0-3])(?::?([0-5][0-9]))?", name):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    zones = {zone.lower(): zone for zone in available_timezones() - {"Factory", "localtime"}}
    # An abbreviation is not what people mean by it: EST has no summer time.
    if name.lower() not in zones or len(name) == 3 and name.upper() not in ("UTC", "GMT"):
        raise ToolError(f'Unknown time zone "{excerpt(name, 80)}". Use an IANA name such as America/New_York.')
    return ZoneInfo(zones[name.lower()])
