"""Files as people and spreadsheets save them, for the platform and the edge node."""


class InputError(Exception):
    """A user's file or option cannot be used. The message names the place and the fix."""
