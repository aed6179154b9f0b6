"""The queue and the stacks of a platform that is one process."""
