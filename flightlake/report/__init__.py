"""Pages. Each is handed what it draws."""
