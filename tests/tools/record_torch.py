"""Record the dtype that real torch gives each of many host expressions. Needs torch: `python -m tests.tools.record_torch`."""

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
EXPRESSIONS = """
torch.empty(4, 4); torch.zeros((n, 4), device=device); torch.ones(n, dtype=torch.half); torch.rand(4); torch.randn(size=(4,))
torch.full((4,), 1); torch.full((4,), 1.0); torch.full((4,), True); torch.full((4,), -math.inf); torch.full([4], float("inf"))
torch.full(size=(4,), fill_value=0); torch.full((4,), 0, dtype=h.dtype); torch.eye(4); torch.linspace(0, 1, 4)
torch.arange(n); torch.arange(0, 1, 0.5); torch.arange(4, dtype=torch.int16); torch.arange(0, 4, step=0.5); torch.randperm(4)
torch.randint(0, 4, (4,)); torch.randint(0, 4, (4,), dtype=torch.uint8); torch.empty_strided((4,), (1,))
torch.tensor([1, 2]); torch.tensor([1, 2.0]); torch.tensor([[True]]); torch.tensor(2.0); torch.tensor([1], dtype=torch.int8)
torch.as_tensor(h); torch.as_tensor(h, dtype=torch.float32); torch.tensor(h.shape); torch.asarray([1.0]); torch.empty(4, dtype=None)
torch.empty(4, dtype=int); torch.zeros(4, dtype=bool); torch.zeros(4, dtype=float); torch.HalfTensor(4); torch.LongTensor([1])
torch.FloatTensor(4); torch.Tensor(4); torch.normal(0.0, 1.0, (4,)); torch.tril_indices(4, 4); torch.hann_window(4)
torch.empty_like(h); torch.zeros_like(q); torch.ones_like(h, dtype=torch.float32); torch.full_like(b, 1); torch.rand_like(h)
torch.empty_like(input=h); torch.randint_like(h, 4); torch.zeros_like(h, memory_format=torch.contiguous_format)
h.new_empty(4); h.new_zeros((4, 4)); q.new_ones(4); h.new_full((4,), 1); h.new_empty(4, dtype=torch.float); h.new_tensor([1])
h.new_empty(*h.shape); h.new_empty(*h.shape[:-1], 2, dtype=torch.float32); torch.empty(*h.shape[:-1], 2); h.new(4)
f.half(); h.float(); f.bfloat16(); f.char(); f.byte(); f.short(); f.int(); f.long(); f.bool(); f.double()
f.to(torch.float16); f.to(dtype=torch.half); f.to(h); f.to(h.dtype); h.to("cpu"); h.to(device); h.to(f.device); h.to(device=device)
f.to("cpu", torch.float16); f.to(device, h.dtype); f.to(device=device, dtype=torch.int8); h.to(torch.device("cpu"))
h.to(device, non_blocking=True); h.to(memory_format=torch.contiguous_format); f.type(torch.float16); f.type_as(h)
f.type(torch.HalfTensor); f.type("torch.HalfTensor"); f.to(int); f.to(bool); h.to(torch.get_default_dtype())
h.to(torch.promote_types(h.dtype, torch.float32)); q.to(torch.result_type(h, q)); h.cpu(); h.detach().clone(); h.data
h.view(-1); h.view(2, 8); h.view(torch.int16); h.view(dtype=torch.int8); h.reshape(-1, 2); h.flatten(); h.contiguous(); h.T; h.t()
h.unsqueeze(0).squeeze(0); h.permute(1, 0); h.transpose(0, 1); h.expand(2, 4, 4); h.repeat(2, 1); h.view_as(f); h.expand_as(f)
h[0]; h[:, 1:]; h[..., None]; h[at]; h[m]; h.narrow(0, 0, 1); h.chunk(2)[0]; h.split(2, dim=0)[1]; h.unbind(0)[2]; h.real
h.as_strided((2,), (1,)); h.unflatten(0, (2, 2)); torch.reshape(h, (-1,)); torch.flatten(h); h.flip(0); h.roll(1); h.diag()
torch.cat([h, h]); torch.cat((h, f), dim=0); torch.stack([q, q]); torch.cat(tensors=[h, h]); torch.concatenate([h, h])
torch.cat([each.half() for each in (f, b)]); torch.repeat_interleave(h, 2); h.index_select(0, at); h.masked_fill(m, 0); h.take(at)
F.pad(h, (0, 1)); F.one_hot(at); F.embedding(at, h); F.linear(h, h); F.softmax(h, dim=-1); F.softmax(h, -1, dtype=torch.float32)
F.normalize(h); F.dropout(h); F.layer_norm(h, (4,)); F.relu(q); F.logsigmoid(f); F.leaky_relu(h); F.elu(h); torch.nn.Parameter(h)
f > 0; h == h; h != 0; 0 < q; ~m; m & m; m | (f > 0); m ^ m; (f > 0) & (f < 1); f.gt(0); torch.eq(h, h); h.isnan(); m.any(0)
torch.isclose(f, f); torch.logical_not(f); f.greater(0); torch.not_equal(f, f); torch.isneginf(f); m.logical_and(m); q & 15; u >> 4
h + h; h * 2; h * 2.0; 2.0 * h; h / 2; h - f; h + b; h * q; q + u; q + 1; q * 0.5; q / q; q // 2; i % 2; m + m; m * 1; m * 1.0; -h
h**2; i**0.5; 1 - h; 1.0 / h; h * n; h / math.sqrt(n); h * n**-0.5; h * (1 / n); h @ h; h * m; i + at; h * f.sum(); q * f.sum()
h + torch.tensor(1.0); h * f.max(); h * f.mean(); h / f.norm(); h * f.sum(0); h * f.sum().item(); abs(h); h * f.abs().amax()
h.add(f); h.mul(2.0); torch.add(q, 1.5); q.div(2); q.div(2, rounding_mode="floor"); torch.true_divide(q, q); h.add_(f); h.copy_(f)
torch.maximum(h, f); torch.max(h, f); q.clamp(0, 1); q.clamp(0.0, 0.5); h.clamp(min=f); torch.bitwise_and(q, 1); q.fmod(2); h.lerp(h, 0.5)
torch.where(m, h, h); torch.where(m, h, 0.0); torch.where(m, 1, 0); torch.where(m, 1.0, 0); torch.where(m, h, f); h.where(m, f)
torch.where(m)[0]; torch.where(m, 0, q); torch.addcmul(h, h, h); torch.einsum("ab,bc->ac", h, h); torch.outer(h[0], f[0]); torch.addmm(h, h, h)
h.exp(); q.exp(); torch.sqrt(i); h.rsqrt(); h.sigmoid(); h.softmax(-1); h.softmax(-1, torch.float32); h.abs(); h.round(); h.square()
h.sum(); h.sum(0); q.sum(0); m.sum(); m.cumsum(0); i.cumsum(0); i.cumsum(0, dtype=torch.int32); h.sum(0, dtype=torch.float32); h.mean(0)
h.prod(); h.norm(dim=0); h.var(0); h.logsumexp(0); f.logcumsumexp(0); torch.linalg.norm(h); h.amax(0); h.max(); h.nansum()
h.max(0)[0]; h.max(0)[1]; h.max(dim=0).values; h.min(0).indices; h.argmax(0); h.argsort(); h.sort()[1]; torch.sort(h).values
h.topk(2)[0]; torch.topk(h, 2).indices; m.nonzero(); m.nonzero(as_tuple=True)[0]; torch.bincount(at); torch.bincount(at, weights=f[0])
torch.searchsorted(at, at); torch.searchsorted(at, at, out_int32=True); torch.unique(q); torch.unique(q, return_counts=True)[1]
torch.unique_consecutive(q, return_inverse=True)[0]; torch.count_nonzero(h); torch.multinomial(f, 1); torch.histc(f); at.diff()
h.median(0)[1]; torch.var_mean(h, 0)[1]; torch.aminmax(h)[0]; h.gather(0, at[None]); h.zero_(); h.fill_(1); h.requires_grad_(); h.tril()
"""


def main() -> None:
    import torch

    expressions = [each.strip() for line in EXPRESSIONS.strip().split("\n") for each in line.split(";")]
    answers = {}
    for expression in expressions:
        names = {"torch": torch}
        exec(f"{SETUP}result = {expression}", names)
        answers[expression] = str(names["result"].dtype).removeprefix("torch.")
    RECORDED.write_text(json.dumps(answers, indent=0) + "\n", encoding="utf-8")
    print(f"recorded {len(answers)} answers of torch {torch.__version__}")


if __name__ == "__main__":
    main()
