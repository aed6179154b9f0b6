"""An app under either release's Python. It evaluates each expression that the test sends it."""

import pickle
import sys

import veilway

if __name__ == "__main__":
    client = veilway.Client(sys.argv[1], token=sys.argv[2], state_dir=sys.argv[3])
    while sys.stdin.buffer.peek():
        expression, values = pickle.load(sys.stdin.buffer)
        try:
            result = eval(expression, {"veilway": veilway, "client": client, **values})
        except veilway.VeilwayError as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.flush()
