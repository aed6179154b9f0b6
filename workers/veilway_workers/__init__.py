"""The handlers of each kind of job, and the processes that run them."""
