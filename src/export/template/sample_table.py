"""As query_data in tools/practice.rs."""

from .common import Json, ToolError
from .settings import SAMPLE_TABLES


def query_data(table_name: str, month: list[int], service: str) -> Json:
    for number in month:
        if number not in (1, 2, 3, 4):
            raise ToolError(f"There is no data for month {number}. The table has months 1 to 4.")
    rows = [[int(number), SAMPLE_TABLES[table_name][service][int(number) - 1]] for number in month]
    return {"service": service, "columns": ["month", table_name], "rows": rows, "note": "made-up sample values"}
