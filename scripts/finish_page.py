"""Puts the start script into index.html, and its hash into the Content-Security-Policy. Arguments: the two files."""

import base64
import hashlib
import sys
from pathlib import Path


def main(page: Path, start: Path) -> None:
    script = start.read_text(encoding="utf-8").strip()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    text = page.read_text(encoding="utf-8")
    for mark, value in [("START_HASH", f"'sha256-{digest}'"), ("START_SCRIPT", script)]:
        if text.count(mark) != 1:
            sys.exit(f"finish_page: {page} must hold {mark} once.")
        text = text.replace(mark, value)
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
