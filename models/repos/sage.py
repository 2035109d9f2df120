"""GraphSAGE, trained without labels: linked repositories should lie nearer than random ones.

The only module that imports DGL.
"""

import os
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn

# Without this variable, DGL prints a notice and writes a file into the home folder.
with patch.dict(os.environ, DGLBACKEND="pytorch"):
    import dgl
    from dgl.nn import SAGEConv

STEPS = 120
LINKS_A_BATCH = 512
FANOUT = 5
SHARPNESS = 5.0


class Neighbours:
    """Samples neighbourhoods with a generator of ours; DGL's own depends on its threads."""

    def __init__(self, links: np.ndarray, nodes: int) -> None:
        self.other = links[:, 1]
        self.bounds = np.searchsorted(links[:, 0], np.arange(nodes + 1))

    def block(self, nodes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, dgl.DGLGraph]:
        """Return the nodes that a layer reads to compute `nodes`, those first, and their edges."""
        degree = self.bounds[nodes + 1] - self.bounds[nodes]
        target = np.flatnonzero(degree).repeat(FANOUT)
        chosen = self.other[self.bounds[nodes[target]] + rng.integers(degree[target])]
        others, source = np.unique(chosen, return_inverse=True)
        edges = (torch.from_numpy(source + len(nodes)), torch.from_numpy(target))
        inputs = np.concatenate([nodes, others])
        return inputs, dgl.create_block(edges, len(inputs), len(nodes))


class Sage(nn.Module):
    """Two GraphSAGE layers that average over neighbours, and give vectors of length one."""

    def __init__(self, features: int, size: int) -> None:
        super().__init__()
        self.arguments = {"features": features, "size": size}
        self.first = SAGEConv(features, 2 * size, "mean", activation=torch.relu)
        self.second = SAGEConv(2 * size, size, "mean")

    def forward(self, first: dgl.DGLGraph, second: dgl.DGLGraph, features: Tensor) -> Tensor:
        return nn.functional.normalize(self.second(second, self.first(first, features)))

    def learn(self, features: np.ndarray, links: np.ndarray, rng: np.random.Generator) -> None:
        """Train on sampled neighbourhoods, to tell linked repositories from random ones."""
        neighbours = Neighbours(links, len(features))
        optimiser = torch.optim.Adam(self.parameters(), 5e-3)
        for _ in range(STEPS if len(links) else 0):
            pairs = links[rng.integers(len(links), size=LINKS_A_BATCH)]
            triples = np.column_stack([pairs, rng.integers(len(features), size=LINKS_A_BATCH)])
            nodes, position = np.unique(triples, return_inverse=True)
            middle, second = neighbours.block(nodes, rng)
            inputs, first = neighbours.block(middle, rng)
            embedded = self(first, second, torch.from_numpy(features[inputs]))
            anchor, near, far = embedded[torch.from_numpy(position)].unbind(dim=1)
            scores = SHARPNESS * torch.cat([anchor * near, -anchor * far]).sum(dim=1)
            optimiser.zero_grad()
            (-nn.functional.logsigmoid(scores).mean()).backward()
            optimiser.step()

    @torch.inference_mode()
    def embed(self, features: np.ndarray, links: np.ndarray) -> np.ndarray:
        """Return each repository's vector, computed from all its neighbours."""
        target, source = torch.tensor(links).unbind(dim=1)
        graph = dgl.graph((source, target), num_nodes=len(features))
        return self(graph, graph, torch.from_numpy(features)).numpy()
