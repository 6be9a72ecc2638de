"""GAE by PyTorch Geometric, with the settings of baselines.GAE.

gae_pyg.py gae|gae-sampled CITY|CITY.npz OUT.csv

gae scores all pairs, as cityvec does; gae-sampled uses the library's own loss, which samples the zeros.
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


args, ids, weights = mobility.read("gae", "gae-sampled")
started = time.perf_counter()
torch.manual_seed(0)
adjacency, identity = torch.tensor(weights > 0).float(), torch.eye(len(ids))
sparse, pairs, target = adjacency.to_sparse_csr(), adjacency.nonzero().T, adjacency + identity
balance = torch.where(target > 0, 0.5 / target.sum(), 0.5 / (1 - target).sum())
model = GAE(Encoder(len(ids)))
adam = torch.optim.Adam(model.parameters(), 0.01)
for _ in range(200):
    adam.zero_grad()
    z = model.encode(identity, sparse)
    if args.method == "gae":
        logits = model.decoder.forward_all(z, sigmoid=False)
        torch.nn.functional.binary_cross_entropy_with_logits(logits, target, balance, reduction="sum").backward()
    else:
        model.recon_loss(z, pairs).backward()
    adam.step()
mobility.write(args.out, ids, model.encode(identity, sparse).detach().numpy(), time.perf_counter() - started)
