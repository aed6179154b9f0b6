"""Face login: calibrations, encrypted templates, their attempts, and assertions."""
