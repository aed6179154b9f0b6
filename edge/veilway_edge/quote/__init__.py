"""A provider's part in quotes, invoices and reports."""
