"""A program that keeps its core from sleeping, from its first byte of input until the input ends.

Waking a core takes far longer than pushing an idle-priority process aside, and varies far more.
"""

import os
import select

if __name__ == "__main__":
    print(flush=True)
    os.read(0, 1)
    while not select.select([0], [], [], 0)[0]:
        # Linux may run us ahead of a waiting thread until its next tick, unless we yield.
        for _ in range(1000):
            os.sched_yield()
