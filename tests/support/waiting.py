import time


def eventually(condition, within=60, every=0.05):
    """Returns the first true value of `condition()`, or fails at the deadline."""
    deadline = time.monotonic() + within
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {within} s: {condition.__qualname__}"
        time.sleep(every)
    return value
