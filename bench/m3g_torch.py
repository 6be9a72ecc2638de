"""M3G stages 2 and 3 as a competent PyTorch user would write them: the speed and quality peer.

m3g_torch.py CITY|CITY.npz OUT.csv [--epochs 20] [--edges dist,mob] [--start VECTORS.csv]

It follows the paper recipe (margin 2, batch 512, Adam, two tables), samples each epoch in one vectorised call,
uses fused Adam, and on a GPU replays each step as a CUDA graph. It prints its training time last, which
leaves out imports, reading and joining.
"""
import argparse
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from city import arrays, read_by_id
from sklearn.neighbors import NearestNeighbors
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
DIM, BATCH, MARGIN = 200, 512, 2.0


def triplets(context: Tensor, negative: Tensor, per_anchor: int) -> Tensor:
    """Rows of (anchor, context, negative), drawn from the rows of two weight matrices."""
    anchors = ((context.sum(1) > 0) & (negative.sum(1) > 0)).nonzero()[:, 0]
    draws = [torch.multinomial(w[anchors], per_anchor, replacement=True) for w in (context, negative)]
    return torch.stack([anchors[:, None].expand_as(draws[0]), *draws], -1).reshape(-1, 3)


def train(anchor_table: Tensor, context_table: Tensor, sample: Callable[[], Tensor], epochs: int) -> tuple[Tensor, Tensor]:
    tables = [anchor_table.requires_grad_(), context_table.requires_grad_()]
    rate = torch.tensor(1e-3, device=DEVICE)
    adam = torch.optim.Adam(tables, rate, fused=True, capturable=DEVICE == "cuda")
    batch = torch.zeros(BATCH, 3, dtype=torch.long, device=DEVICE)

    def step() -> None:
        adam.zero_grad()
        anchor = torch.nn.functional.embedding(batch[:, 0], anchor_table)
        context, negative = torch.nn.functional.embedding(batch[:, 1:].T, context_table)
        torch.nn.functional.triplet_margin_loss(anchor, context, negative, margin=MARGIN).backward()
        adam.step()

    run = as_cuda_graph(step) if DEVICE == "cuda" else step
    for epoch in range(1, epochs + 1):
        rows = sample()
        rows = rows[torch.randperm(len(rows), device=DEVICE)][: len(rows) // BATCH * BATCH]
        for part in rows.split(BATCH):
            batch.copy_(part)
            run()
        if epoch % 6 == 0:
            rate *= 0.7
    return anchor_table.detach(), context_table.detach()


def as_cuda_graph(step: Callable[[], None]) -> Callable[[], None]:
    warm_up = torch.cuda.Stream()
    warm_up.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(warm_up):
        step()
    torch.cuda.current_stream().wait_stream(warm_up)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def edge_weights(city: dict[str, Any]) -> dict[str, Tensor]:
    nearest = NearestNeighbors(n_neighbors=5).fit(city["km"]).kneighbors_graph().toarray()
    flows = torch.tensor(city["flows"])
    weakest_kept = flows.topk(math.ceil(len(flows) / 10)).values[:, -1:]
    mobility = flows.log1p() * (flows >= weakest_kept)
    return {"dist": torch.tensor(nearest, dtype=torch.float32).to(DEVICE), "mob": mobility.to(DEVICE)}


def m3g(words: Tensor, edges: list[Tensor], epochs: int, start: Tensor | None) -> Any:
    n = len(words)
    z = start
    if z is None:
        absent = (words == 0) * words.sum(0).sqrt()
        z, _ = train(0.1 * torch.randn(n, DIM, device=DEVICE), 0.1 * torch.randn(words.shape[1], DIM, device=DEVICE),
                     lambda: triplets(words, absent, math.ceil(words.sum().item() / n)), 11)
    others = [((w == 0) & ~torch.eye(n, dtype=torch.bool, device=DEVICE)).float() for w in edges]
    z, context = z.clone(), z.clone()
    tables = train(z, context, lambda: torch.cat([triplets(w, o, 400) for w, o in zip(edges, others)]), epochs)
    return torch.cat(tables, 1).cpu().numpy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("city")
    parser.add_argument("out")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--edges", default="dist,mob")
    parser.add_argument("--start", help="vectors that replace stage 2")
    args = parser.parse_args()
    torch.manual_seed(0)
    town = arrays(args.city)
    weights, bags = edge_weights(town), torch.tensor(town["words"], device=DEVICE)
    first = args.start and torch.tensor(read_by_id(args.start).reindex(town["ids"]).fillna(0).to_numpy(np.float32), device=DEVICE)
    began = time.perf_counter()
    vectors = m3g(bags, [weights[k] for k in args.edges.split(",")], args.epochs, first)
    seconds = time.perf_counter() - began
    pd.DataFrame(vectors, index=pd.Index(town["ids"], name="id")).add_prefix("e").to_csv(args.out, float_format="%.6g")
    print(f"{seconds:.2f}")
