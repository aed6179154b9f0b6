"""The link: base OTs that a device runs once, and draws its OTs from."""
