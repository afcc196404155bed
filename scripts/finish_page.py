"""Puts the first page's script and style into index.html, and names the script in the Content-Security-Policy.

Arguments: index.html, the script and the style.
"""

import base64
import hashlib
import sys
from pathlib import Path


def main(page: Path, script_file: Path, style_file: Path) -> None:
    text, script, style = (file.read_text(encoding="utf-8").strip() for file in (page, script_file, style_file))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    for mark, value in [("START_HASH", f"'sha256-{digest}'"), ("START_SCRIPT", script), ("/*START_STYLE*/", style)]:
        if text.count(mark) != 1:
            sys.exit(f"finish_page: {page} must hold {mark} once.")
        text = text.replace(mark, value)
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
