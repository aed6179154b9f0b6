"""Trip prices: the steps of a quote, an invoice or a report."""
