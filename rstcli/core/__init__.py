"""Documents, trees, relations and errors."""
