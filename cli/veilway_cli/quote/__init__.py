"""The command line of trip prices."""
