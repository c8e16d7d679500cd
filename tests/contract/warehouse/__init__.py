"""The warehouse port, through the load and the undo. A fake would imitate SQL, so it runs on PostgreSQL only."""
