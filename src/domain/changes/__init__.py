"""What a load may change: its scope, its rank among other uploads, and the guard on removals."""
