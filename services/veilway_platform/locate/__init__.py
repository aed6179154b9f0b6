"""Indoor positioning: venues, their maps, and the steps of a fix."""
