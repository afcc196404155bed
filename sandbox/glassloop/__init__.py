"""The part of Glassloop that runs inside Pyodide."""
