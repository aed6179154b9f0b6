"""Busy time from iCalendar text, by RFC 5545. A fault in the text is a `ValueError`.

`icalendar` parses lines and values, and `dateutil` steps through rules and zones. Neither is left
to join them: `icalendar` keeps one table of zones for the whole process, and reads an unknown zone
as none.
"""
