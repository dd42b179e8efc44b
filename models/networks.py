"""What the torch models share: the device, arrays in and out, and the training loop."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from flightlake.models.devices import current_device
from flightlake.models.stored import Arrays
from flightlake.numerics.arrays import Floats

Network = TypeVar("Network", bound=nn.Module)
Device = str | torch.device | None
# Batches that fit a CPU's cache would leave a GPU idle.
BATCH, _GPU_BATCH = 512, 2048


def pick_device(device: Device = None) -> torch.device:
    """The device asked for; otherwise that of `on_device`, or else the CPU."""
    return torch.device(device or current_device())


def tensor(values: NDArray[Any], network: nn.Module) -> Tensor:
    """The values as float32, on the network's device."""
    return torch.as_tensor(values, dtype=torch.float32, device=next(network.parameters()).device)


@torch.inference_mode()
def outputs(network: nn.Module, *inputs: Floats, batch: int = BATCH) -> list[Floats]:
    """Each of the network's outputs for these examples. `batch` applies on a CPU."""
    tensors = [tensor(each, network) for each in inputs]
    size = batch if tensors[0].is_cpu else _GPU_BATCH
    parts = zip(*(each.split(size) for each in tensors), strict=True)
    results = [network(*part) for part in parts]
    by_output = zip(*results, strict=True) if isinstance(results[0], tuple) else [results]
    return [torch.cat(each).cpu().numpy() for each in by_output]


def softmax(scores: Floats) -> Floats:
    """Probabilities along the last axis."""
    return torch.from_numpy(scores).softmax(dim=-1).numpy()


def arrays_of(network: nn.Module) -> Arrays:
    return {name: each.cpu().numpy() for name, each in network.state_dict().items()}


def restored(network: Network, arrays: Arrays, device: Device) -> Network:
    network.load_state_dict({name: torch.tensor(each) for name, each in arrays.items()})
    return network.to(pick_device(device)).eval()


def train_loop(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    examples: int,
    epochs: int,
    batch: int = 128,
    rate: float = 1e-3,
    decay: float = 0.0,
) -> None:
    """Adam over shuffled batches of example indexes, with the rate annealed to nothing."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * -(-examples // batch))
    network.train()
    for chosen in batches(examples, epochs, batch):
        optimiser.zero_grad()
        loss_of(chosen).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
    network.eval()


def batches(examples: int, epochs: int, batch: int) -> Iterable[Tensor]:
    for _ in range(epochs):
        yield from torch.randperm(examples).split(batch)


def with_noise(sequences: Tensor) -> Tensor:
    """Augmentation: a little noise, and a bias on each channel such as installations differ by."""
    return (
        sequences + 0.02 * torch.randn_like(sequences) + 0.03 * torch.randn_like(sequences[:, :1])
    )
