"""A docstring's description and its notes on arguments, in the Google, NumPy or Sphinx style."""

import re

ARGUMENTS = "args|arguments|parameters|params|keyword args"
OTHERS = "returns?|yields?|raises|examples?|notes?|see also"
SECTION = re.compile(rf"(?im)^[ \t]*(?:({ARGUMENTS})|{OTHERS})(?::|[ \t]*\n[ \t]*---+$)|^(?=:(?:param|type|r\w+)\b)")
SPHINX = re.compile(r"(?ms)^:param (?:[^:\n]* )?(\w+):(.*?)(?=^:|\Z)")
ENTRY = re.compile(r"[-*\s]*(\w+)\s*(?:\(.*?\))?\s*(?::|- |$)(.*)")


def read(docstring: str, names: list[str]) -> tuple[str, dict[str, str]]:
    sections = list(SECTION.finditer(docstring))
    notes = dict(SPHINX.findall(docstring))
    for section, end in zip(sections, [*(later.start() for later in sections[1:]), None], strict=False):
        if section[1]:
            notes |= _entries(docstring[section.end() : end], names, is_numpy=section[0].endswith("-"))
    description = docstring[: sections[0].start()] if sections else docstring
    return description.strip(), {name: " ".join(note.split()) for name, note in notes.items()}


def _entries(block: str, names: list[str], is_numpy: bool) -> dict[str, str]:
    notes: dict[str, str] = {}
    name = None
    for line in block.splitlines():
        entry = ENTRY.match(line)
        if entry and entry[1] in names and entry[1] not in notes:
            name = entry[1]
            # NumPy has the type after the colon, and the words on the next line.
            notes[name] = "" if is_numpy else entry[2]
        elif name:
            notes[name] += f" {line}"
    return notes
