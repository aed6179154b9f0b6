# Locust, with its web page and four workers.
loadtest: {enabled: true, workers: 4}
