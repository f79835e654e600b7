"""The insights page: its content, and the script that draws it."""
