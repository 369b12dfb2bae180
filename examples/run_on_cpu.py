"""Run rms_norm.py on Triton's CPU interpreter, and save its output and a float64 golden."""

import os

os.environ["TRITON_INTERPRET"] = "1"

import numpy as np
import torch
from rms_norm import rms_norm

x = (8 * torch.randn(4000, generator=torch.Generator().manual_seed(0))).half()
wide = x.double()
np.save("actual.npy", rms_norm(x).numpy())
np.save("golden.npy", (wide / (wide.square().mean() + 1e-6).sqrt()).numpy())
