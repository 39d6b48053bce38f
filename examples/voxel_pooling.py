"""Pools the features of a point cloud by voxel, as a layer of a PyTorch model.

Roost numbers the voxels. PyTorch sums by those numbers, so gradients reach the features.
"""

import argparse

import torch

import roost


def voxel_pool(
    points: torch.Tensor, features: torch.Tensor, size: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Gives the coordinates of each voxel that has points, and the mean of their features."""
    cells = (points.detach() / size).floor().int()
    voxels, inverse, counts = roost.unique(cells, axis=0, return_inverse=True, return_counts=True)
    sums = features.new_zeros(len(voxels), features.shape[1]).index_add(0, inverse, features)
    return voxels, sums / counts[:, None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=200_000)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()

    torch.manual_seed(0)
    points = torch.nn.functional.normalize(torch.randn(options.points, 3, device=options.device))
    features = torch.randn(options.points, 8, device=options.device, requires_grad=True)
    voxels, pooled = voxel_pool(points, features, size=0.02)
    pooled.sum().backward()
    assert features.grad is not None
    print(f"{len(points)} points on a sphere fill {len(voxels)} voxels")
    print(f"The gradients of a feature sum to {features.grad[:, 0].sum():.0f}, which is 1 for each voxel")

    # A map finds each voxel's neighbour, as a sparse convolution needs.
    rows = roost.HashMap(torch.int32, torch.int64, key_shape=(3,), device=options.device)
    rows.insert(voxels, torch.arange(len(voxels), device=options.device))
    _, found = rows.find(voxels + torch.tensor([1, 0, 0], dtype=torch.int32, device=options.device))
    print(f"{found.sum()} voxels have a neighbour along x")


if __name__ == "__main__":
    main()
