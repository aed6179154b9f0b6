"""The operator's console: pages that call what the API calls, with the same checks."""
