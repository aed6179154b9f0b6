"""Trip prices: providers, their mailboxes, and the steps of a quote, an invoice or a report."""
