"""Grafana's dashboards. `python -m dashboards` writes them into the chart."""
