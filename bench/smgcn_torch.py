"""CureGraph's graph stage as a competent PyTorch user would write it: a speed peer.

smgcn_torch.py [--streets 204] [--circles 25] [--epochs 60]

Random features at the size of the paper's Beijing: 768 values for each modality, 32 streets a step. It follows
the paper recipe with dense per-street blocks, uses fused Adam, and on a GPU replays each step as a CUDA
graph. It prints milliseconds per step last, after one epoch of warm-up.
"""
import argparse
import math
import time

import torch
import torch.nn.functional as F
from m3g_torch import DEVICE, as_cuda_graph
from torch import Tensor, nn

RAW, DIM, BATCH, TOP_K, ALPHA, ETA, LAMBDA = 768, 128, 32, 20, 0.2, 0.5, 0.1


def autocorrelation(tfidf: Tensor, km: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 14 among the rows, and its distance term."""
    closeness = 1 / torch.cdist(km, km, compute_mode="donot_use_mm_for_euclid_dist").clamp(min=0.05).log1p()
    closeness = closeness * (1 - torch.eye(km.shape[-2], device=DEVICE))
    return tfidf @ tfidf.mT * closeness, closeness


def street_edges(tfidf: Tensor, km: Tensor) -> Tensor:
    """Per street, the factor on each angular weight between its 3n nodes."""
    n = km.shape[1]
    s, closeness = autocorrelation(tfidf, km)
    chosen = torch.zeros_like(s).scatter(2, s.topk(min(TOP_K, n - 1)).indices, 1)
    same_modality = torch.eye(3, device=DEVICE)
    between = torch.kron(same_modality[None], closeness * torch.maximum(chosen, chosen.mT))
    return between + torch.kron(1 - same_modality, torch.eye(n, device=DEVICE))


class SMGCN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.ModuleList(nn.Linear(RAW, DIM) for _ in range(2))
        self.layers = nn.ModuleList(nn.Linear(DIM, DIM, bias=False) for _ in range(3))
        self.mlp = nn.Sequential(nn.Linear(3 * DIM, 768), nn.ReLU(), nn.Linear(768, 768), nn.ReLU(),
                                 nn.Linear(768, DIM), nn.ReLU(), nn.Linear(DIM, DIM))

    def forward(self, text: Tensor, photos: Tensor, pois: Tensor, edges: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        h = start = torch.cat([text, self.project[0](photos), self.project[1](pois)], 1)
        with torch.no_grad():
            unit = F.normalize(start, dim=2)
            angular = 1 - (unit @ unit.mT).clamp(-1 + 1e-6, 1 - 1e-6).acos() / math.pi
            adjacency = angular * edges + torch.eye(edges.shape[1], device=DEVICE)
            scale = adjacency.sum(2, keepdim=True).rsqrt()
            propagate = scale * adjacency * scale.mT
        for k, layer in enumerate(self.layers, 1):
            mixed = torch.baddbmm(start, propagate, F.dropout(h, 0.3), beta=ALPHA, alpha=1 - ALPHA)
            h = mixed.lerp(layer(mixed), math.log(ETA / k + 1)).relu()
        parts = h.chunk(3, 1)
        return self.mlp(torch.cat(parts, 2)), parts


def main(streets: int, circles: int, epochs: int) -> None:
    shape = (streets, circles)
    text, photos, pois = (torch.randn(*shape, width, device=DEVICE) for width in (DIM, RAW, RAW))
    km = 30 * torch.rand(streets, 1, 2, device=DEVICE) + 2 * torch.rand(*shape, 2, device=DEVICE)
    tfidf = F.normalize(torch.rand(*shape, 10, device=DEVICE), dim=2)
    edges = street_edges(tfidf, km)
    s_all = autocorrelation(tfidf.flatten(0, 1), km.flatten(0, 1))[0].view(*shape, *shape)
    model = SMGCN().to(DEVICE)
    adam = torch.optim.Adam(model.parameters(), 5e-4, weight_decay=3e-3, fused=True, capturable=DEVICE == "cuda")
    batch = torch.arange(BATCH, device=DEVICE)
    off_diagonal = 1 - torch.eye(BATCH * circles, device=DEVICE)

    def step() -> None:
        adam.zero_grad()
        e, (t, v, p) = model(text[batch], photos[batch], pois[batch], edges[batch])
        e, s = e.flatten(0, 1), s_all[batch[:, None], :, batch].transpose(1, 2).reshape(off_diagonal.shape)
        alignment = (F.pairwise_distance(t, v) + F.pairwise_distance(t, p)).mean()
        (((s - e @ e.T) * off_diagonal).square().mean() + LAMBDA * alignment).backward()
        adam.step()

    run = as_cuda_graph(step) if DEVICE == "cuda" else step
    steps = streets // BATCH
    for epoch in range(epochs + 1):
        if epoch == 1:
            model.layers[0].weight.sum().item()
            began = time.perf_counter()
        for part in torch.randperm(streets, device=DEVICE)[: steps * BATCH].split(BATCH):
            batch.copy_(part)
            run()
    assert math.isfinite(model.layers[0].weight.sum().item())
    print(f"{1000 * (time.perf_counter() - began) / (epochs * steps):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for flag, default in (("--streets", 204), ("--circles", 25), ("--epochs", 60)):
        parser.add_argument(flag, type=int, default=default)
    main(**vars(parser.parse_args()))
