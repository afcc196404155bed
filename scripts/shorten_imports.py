"""Renames the page's imports, whose names end in hashes that do not compress. Arguments: the binary and its script.

Each new name is as long as the old one, so nothing in the binary moves.
"""

import re
import sys
from pathlib import Path

IMPORT = re.compile(rb"__wbg_\w+?_[0-9a-f]{16}")


def main(binary: Path, script: Path) -> None:
    names = dict.fromkeys(IMPORT.findall(binary.read_bytes()))
    if not names or not names.keys() <= set(IMPORT.findall(script.read_bytes())):
        sys.exit(f"shorten_imports: {script} does not define the imports of {binary}.")
    plain = {name: str(number).encode().rjust(len(name), b"_") for number, name in enumerate(names)}
    for file in (binary, script):
        file.write_bytes(IMPORT.sub(lambda found: plain.get(found[0], found[0]), file.read_bytes()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
