"""How lake format 1 differs from today's, besides lacking some tables and columns."""

UNDATED_MONTH = "undated"
# It changed at each commit, as `_commit.json` does now.
GENERATION_FILE = "_generation"
# The columns that it lacks and that are not to be null. Version 0 is older than any other.
FILLED = {"decoder_version": 0, "analysis_version": 0}
