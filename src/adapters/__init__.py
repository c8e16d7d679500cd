"""One module or package per technology."""
