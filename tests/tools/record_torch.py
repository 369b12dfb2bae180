"""Record the dtype that real torch gives each host expression. Needs torch: `python -m tests.tools.record_torch`.

The expressions are the keys of the recorded file. To add one, give it any value there and record again.
"""

import json
from pathlib import Path

RECORDED = Path(__file__).parent.parent / "recorded" / "torch_dtypes.json"
SETUP = """import math
import torch.nn.functional as F
h = torch.ones(4, 4, dtype=torch.float16)
b = torch.ones(4, 4, dtype=torch.bfloat16)
f = torch.ones(4, 4)
q = torch.ones(4, 4, dtype=torch.int8)
u = torch.ones(4, 4, dtype=torch.uint8)
i = torch.ones(4, 4, dtype=torch.int32)
at = torch.zeros(4, dtype=torch.int64)
m = torch.ones(4, 4, dtype=torch.bool)
n = h.shape[0]
device = h.device
"""


def main() -> None:
    import torch

    answers = json.loads(RECORDED.read_text(encoding="utf-8"))
    for expression in answers:
        names = {"torch": torch}
        exec(f"{SETUP}result = {expression}", names)
        answers[expression] = str(names["result"].dtype).removeprefix("torch.")
    RECORDED.write_text(json.dumps(answers, indent=0) + "\n", encoding="utf-8")
    print(f"recorded {len(answers)} answers of torch {torch.__version__}")


if __name__ == "__main__":
    main()
