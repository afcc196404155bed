"""As english_name in tools/open_meteo.rs."""

import re

from .settings import KOREAN_NAMES


def english_name(name: str) -> str:
    return KOREAN_NAMES.get(re.sub("(특별시|광역시|시)$", "", name), name)
