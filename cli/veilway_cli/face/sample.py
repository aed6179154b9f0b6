"""Generated faces."""

import numpy as np
from veilway_platform.face.embeddings.faces import Faces


def generate() -> Faces:
    """People about as far apart as dlib's model finds them."""
    rng, people, each = np.random.default_rng(0), 40, 6
    centres = rng.normal(0, 0.12, 128) + rng.normal(0, 0.05, (people, 128))
    noise = rng.normal(size=(people * each, 128)) * rng.uniform(0.015, 0.05, (people * each, 1))
    embeddings = centres.repeat(each, axis=0) + noise
    sources = [f"face {number}" for number in range(len(embeddings))]
    return Faces(np.arange(people).repeat(each), embeddings, sources)
