"""The pieces of an exported lab. python.rs joins those that a lab needs into one file, so they share one namespace.

A piece's first line and its imports from other pieces are left out, and its other imports move to the top. The tools
give what the page's give, word for word: tests/tool-cases.json holds both to that.
"""
