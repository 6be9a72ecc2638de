"""GAE and GAT by PyTorch Geometric, with the settings of baselines.GAE and baselines.GAT.

gae_pyg.py gae|gae-paper CITY|CITY.npz OUT.csv
gae_pyg.py gat DIR OUT.csv [--epochs 60]       (go run ./bench/pack CITY DIR writes the circles and their features)

gae-paper feeds the plain identity; gae takes away its part along the propagation matrix's leading eigenvector.
It prints its training time last, which leaves out imports and reading.
"""
import argparse
import json
import math
import sys
import time
from pathlib import Path

import mobility
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GAE, GATConv, GCNConv
from torch_geometric.utils import subgraph, to_undirected

WIDTH, HEADS, STREETS_A_STEP = 128, 8, 32


class Encoder(nn.Module):
    def __init__(self, nodes: int) -> None:
        super().__init__()
        self.first = GCNConv(nodes, 400, bias=False, cached=True)
        self.second = GCNConv(400, 200, bias=False, cached=True)

    def forward(self, x: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return self.second(self.first(x, edges).relu(), edges)


def gae() -> None:
    args, ids, weights = mobility.read("gae", "gae-paper")
    started = time.perf_counter()
    torch.manual_seed(0)
    adjacency, x = torch.tensor(weights > 0).float(), torch.eye(len(ids))
    sparse, target = adjacency.to_sparse_csr(), adjacency + x
    if args.method == "gae":
        leading = (target.sum(1) / target.sum()).sqrt()
        x = x - leading.outer(leading)
    balance = torch.where(target > 0, 0.5 / target.sum(), 0.5 / (1 - target).sum())
    model = GAE(Encoder(len(ids)))
    adam = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(200):
        adam.zero_grad()
        logits = model.decoder.forward_all(model.encode(x, sparse), sigmoid=False)
        F.binary_cross_entropy_with_logits(logits, target, balance, reduction="sum").backward()
        adam.step()
    mobility.write(args.out, ids, model.encode(x, sparse).detach().numpy(), time.perf_counter() - started)


class GAT(nn.Module):
    """Two attention layers over a node per circle and modality, then CureGraph's MLP."""

    def __init__(self, projections: list[nn.Module]) -> None:
        super().__init__()
        self.projections = nn.ModuleList(projections)
        self.first, self.second = (GATConv(WIDTH, WIDTH // HEADS, HEADS, add_self_loops=False, bias=False) for _ in range(2))
        self.mlp = nn.Sequential(nn.Linear(len(projections) * WIDTH, 6 * WIDTH), nn.ReLU(), nn.Linear(6 * WIDTH, 6 * WIDTH), nn.ReLU(),
                                 nn.Linear(6 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))

    def forward(self, features: list[Tensor], edges: Tensor) -> tuple[Tensor, Tensor]:
        """e*, as circles x modalities x width, and e. A missing node has no edges, and so gives zeros."""
        x = torch.stack([project(part) for project, part in zip(self.projections, features, strict=True)], 1).flatten(0, 1)
        x = F.elu(self.first(F.dropout(x, 0.3, self.training), edges))
        nodes = self.second(F.dropout(x, 0.3, self.training), edges).unflatten(0, (-1, len(features)))
        return nodes, self.mlp(nodes.flatten(1))


def node_edges(links: Tensor, present: Tensor) -> Tensor:
    """Joins the nodes of each circle, and the same modality's nodes of linked circles."""
    circles, m = present.shape
    within = [torch.arange(circles) * m + torch.tensor([[a], [b]]) for a in range(m) for b in range(m)]
    edges = torch.cat(within + [to_undirected(links) * m + a for a in range(m)], 1)
    return edges[:, present.flatten()[edges].all(0)]


def autocorrelation(counts: Tensor, km: Tensor) -> Tensor:
    """CureGraph's Eq. 14 for all pairs."""
    tfidf = F.normalize(counts * (((1 + len(counts)) / (1 + (counts > 0).sum(0))).log() + 1))
    return tfidf @ tfidf.T / torch.cdist(km, km).clamp(min=0.05).log1p().float()


def objective(nodes: Tensor, e: Tensor, s: Tensor, present: Tensor) -> Tensor:
    """CureGraph's Eq. 19."""
    residuals = (e @ e.T - s).fill_diagonal_(0)
    apart = F.pairwise_distance(nodes[:, :1], nodes[:, 1:]) * (present[:, :1] & present[:, 1:])
    return residuals.square().sum() / (len(e) * (len(e) - 1)) + 0.1 * apart.sum() / len(e)


def gat() -> None:
    parser = argparse.ArgumentParser()
    for name in ("method", "folder", "out"):
        parser.add_argument(name)
    parser.add_argument("--epochs", type=int, default=60)
    args = parser.parse_args()
    circles = json.loads(Path(args.folder, "circles.json").read_text())
    features = [torch.tensor(np.load(Path(args.folder, name + ".npy"))) for name in circles["Modalities"]]
    links, counts, street = (torch.tensor(circles[name]) for name in ("Links", "Counts", "Streets"))
    streets = street.unique()
    if len(streets) == 1:
        sys.exit("the city needs districts, whose streets make the batches")

    started = time.perf_counter()
    torch.manual_seed(0)
    present = torch.stack([part.any(1) for part in features], 1)
    edges, s = node_edges(links.T, present), autocorrelation(counts.float(), torch.tensor(circles["Km"], dtype=torch.double))
    model = GAT([nn.Identity() if name == circles["Projected"] else nn.Linear(part.shape[1], WIDTH)
                 for name, part in zip(circles["Modalities"], features, strict=True)])
    adam = torch.optim.Adam(model.parameters(), 5e-4, weight_decay=3e-3, fused=True)
    for _ in range(args.epochs):
        for dealt in streets[torch.randperm(len(streets))].tensor_split(math.ceil(len(streets) / STREETS_A_STEP)):
            batch = torch.isin(street, dealt)
            inside = subgraph(batch.repeat_interleave(len(features)), edges, relabel_nodes=True)[0]
            adam.zero_grad()
            nodes, e = model([part[batch] for part in features], inside)
            objective(nodes, e, s[batch][:, batch], present[batch]).backward()
            adam.step()
    with torch.no_grad():
        joined = model.eval()(features, edges)[0].flatten(1)
        joined -= joined.mean(0)
        components = joined @ torch.linalg.eigh(joined.T @ joined)[1][:, -WIDTH:].flip(1)
    mobility.write(args.out, np.array(circles["IDs"]), components.numpy(), time.perf_counter() - started)


if __name__ == "__main__":
    (gat if sys.argv[1:2] == ["gat"] else gae)()
