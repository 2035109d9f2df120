"""Saves what a model has learned as JSON, arrays and Parquet, so that loading runs no code.

The type to load is given by the caller and never read from a file. A value may be made of
dataclasses, named tuples, plain values, arrays, tensors, frames, settings and networks. A network
keeps the arguments of its constructor in a dict, `self.arguments`.
"""

from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec
import numpy as np
import polars as pl
from pydantic import BaseModel

T = TypeVar("T")


def save(value: Any, stem: Path) -> None:
    """Write `stem`.json, `stem`.npz with the arrays, and a Parquet file for each frame."""
    arrays: dict[str, Any] = {}
    frames: list[pl.DataFrame] = []

    def plain(part: Any) -> Any:
        match part:
            case np.ndarray():
                arrays[str(len(arrays))] = part
                return len(arrays) - 1
            case pl.DataFrame():
                frames.append(part)
                return len(frames) - 1
            case np.generic():
                return part.item()
            case BaseModel():
                return part.model_dump(mode="json")
        if hasattr(part, "state_dict"):
            return {"arguments": part.arguments, "weights": dict(part.state_dict())}
        return plain(part.numpy(force=True))

    Path(f"{stem}.json").write_bytes(msgspec.json.encode(value, enc_hook=plain))
    np.savez(f"{stem}.npz", allow_pickle=False, **arrays)
    for number, frame in enumerate(frames):
        frame.rechunk().write_parquet(f"{stem}-{number}.parquet")


def load(kind: type[T], stem: Path) -> T:
    """Read back a value of type `kind` that `save` wrote."""

    def rebuilt(kind: Any, plain: Any) -> Any:
        if kind is np.ndarray:
            return arrays[str(plain)]
        if kind is pl.DataFrame:
            return pl.read_parquet(f"{stem}-{int(plain)}.parquet", glob=False)
        if issubclass(kind, BaseModel):
            return kind.model_validate(plain)

        import torch

        if kind is torch.Tensor:
            return torch.from_numpy(arrays[str(plain)])
        hints = get_type_hints(kind.__init__)
        arguments = {
            name: msgspec.convert(value, hints[name], dec_hook=rebuilt)
            for name, value in plain["arguments"].items()
        }
        with torch.random.fork_rng(devices=[]):
            network = kind(**arguments)
        network.load_state_dict({k: rebuilt(torch.Tensor, v) for k, v in plain["weights"].items()})
        return network.eval()

    with np.load(f"{stem}.npz", allow_pickle=False) as arrays:
        return msgspec.json.decode(Path(f"{stem}.json").read_bytes(), type=kind, dec_hook=rebuilt)
