"""The HTML pages. They draw the data that `tasks.pages` reads from the lake."""
