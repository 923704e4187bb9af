"""Says how many tests were skipped, and why, from the JUnit reports that it is given."""

import re
import sys
from collections import Counter
from xml.etree import ElementTree

reasons: Counter[str] = Counter()
for report in sys.argv[1:]:
    for skipped in ElementTree.parse(report).iter("skipped"):
        reason = (skipped.get("message") or skipped.text or "no reason given").splitlines()[0]
        reasons[re.sub(r"^.*Assumption failed: ", "", reason)] += 1
print(f"Skipped tests: {reasons.total()}")
for reason, count in reasons.most_common():
    print(f"{count:5}  {reason}")
