"""GAE by PyTorch Geometric, with the settings of baselines.GAE.

gae_pyg.py gae|gae-paper CITY|CITY.npz OUT.csv

gae-paper feeds the plain identity; gae takes away its part along the propagation matrix's leading eigenvector.
It prints its training time last, which leaves out imports and reading.
"""
import time

import mobility
import torch
from torch_geometric.nn import GAE, GCNConv


class Encoder(torch.nn.Module):
    def __init__(self, nodes: int) -> None:
        super().__init__()
        self.first = GCNConv(nodes, 400, bias=False, cached=True)
        self.second = GCNConv(400, 200, bias=False, cached=True)

    def forward(self, x: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return self.second(self.first(x, edges).relu(), edges)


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
    torch.nn.functional.binary_cross_entropy_with_logits(logits, target, balance, reduction="sum").backward()
    adam.step()
mobility.write(args.out, ids, model.encode(x, sparse).detach().numpy(), time.perf_counter() - started)
