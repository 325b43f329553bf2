"""The program that a target runs. It holds no logic, because a script is compiled anew on each start."""

import os
import sys

if __name__ == "__main__":
    sys.path[:] = [os.path.dirname(os.path.abspath(__file__)), *sys.path]
    from wafer_harness import client

    os._exit(client.main(__file__, sys.argv[1:]))
