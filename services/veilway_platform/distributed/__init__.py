"""The queue and the stacks on Kafka, Redis and Celery."""
