"""What the tests run on: real services, and the real processes."""
