"""Writes the one zip that the sandbox imports from. Arguments: the folder of wheels, and the zip."""

import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

files = {str(path.relative_to("sandbox")): path.read_bytes() for path in Path("sandbox/glassloop").glob("*.py")}
for wheel in Path(sys.argv[1]).glob("*.whl"):
    with ZipFile(wheel) as packed:
        files |= {name: packed.read(name) for name in packed.namelist()}

with ZipFile(sys.argv[2], "w") as archive:
    # ZipInfo's fixed date makes every build the same.
    for name in sorted(files):
        archive.writestr(ZipInfo(name), files[name], ZIP_DEFLATED)
