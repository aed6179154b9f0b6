"""Python runs this first in each process that the tests start.

Batches and refills lower their own priority. Beside other tests, or any busy program, they would
then get next to no CPU, and a test that waits for one would wait in vain.
"""

import os

os.nice = lambda _increment: 0
