"""As workers/sql/src/query.rs."""

import math
import re
import sqlite3
import time
from typing import Any

from .common import Json, ToolError, to_json
from .settings import DATABASE_SQL, TOOL_SECONDS

DATABASE = sqlite3.connect(":memory:", isolation_level=None)
DATABASE.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
DATABASE.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 32 << 20)
DATABASE.executescript(DATABASE_SQL)
DATABASE.text_factory = lambda data: data.decode(errors="replace")
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
DATABASE.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
READ_ONLY = "Only one read-only SELECT statement is allowed: no write, ATTACH or PRAGMA."


def run_sql(query: str) -> Json:
    deadline = time.monotonic() + TOOL_SECONDS
    DATABASE.set_progress_handler(lambda: time.monotonic() > deadline, 20_000)
    try:
        check_quoted_names(query)
        cursor = DATABASE.execute(query)
        rows = [[sql_cell(value) for value in row] for row in cursor.fetchmany(1001)]
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_INTERRUPT:
            raise TimeoutError from None
        raise ToolError(READ_ONLY if code == sqlite3.SQLITE_AUTH or "one statement" in str(error) else error) from None
    if not cursor.description:
        raise ToolError("SQL is empty or comment only")
    if len(to_json(rows[:1000]).encode()) > 256 * 1024:
        raise ToolError("One tool result can be at most 256 KB. Select fewer rows or columns.")
    if len(rows) > 1000:
        raise ToolError("The query gives more than 1,000 rows. Aggregate, filter or add a LIMIT.")
    return {"columns": [column[0] for column in cursor.description], "rows": rows, "row_count": len(rows)}


def check_quoted_names(query: str) -> None:
    """SQLite takes a mistyped "column" for a string, which Python 3.11 cannot forbid. A `column` is always a name."""
    names = []

    def in_backticks(token: re.Match[str]) -> str:
        if token[1] is None:
            return token[0]
        names.append(token[1].replace('""', '"'))
        return "`" + names[-1].replace("`", "``") + "`"

    tokens = r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*)["]"""
    try:
        DATABASE.execute("EXPLAIN " + re.sub(tokens, in_backticks, query, flags=re.DOTALL))
    except sqlite3.Error as error:
        # The query itself reports any other error.
        if (name := str(error).removeprefix("no such column: ")) in names:
            raise ToolError(f'no such column: "{name}" - should this be a string literal in single-quotes?') from None


def sql_cell(value: Any) -> Any:
    if isinstance(value, bytes):
        return f"<blob of {len(value)} bytes>"
    return str(value) if isinstance(value, float) and math.isinf(value) else value
