"""glTF 2.0, written: nodes, meshes of one colour, a skin, and one animation of the nodes."""

import base64
import json
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.files import replacing

_COMPONENTS = {"<f4": 5126, "<u4": 5125, "<u2": 5123}
_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
_VERTICES, _INDICES = 34962, 34963
_LARGEST = 2**32 - 1  # bytes, which a binary file's header can count


class Document:
    """A file in the making. The `add` methods return the number of what they add."""

    def __init__(self, path: Path, name: str, times: Array) -> None:
        if path.suffix.lower() not in (".glb", ".gltf"):
            raise InputError(f"Cannot write {path}: an animation is glTF. Name it .glb or .gltf.")
        self._path, self._name, self._times = path, name, times
        self._lists: dict[str, list[Any]] = {}
        self._data = bytearray()
        self._roots: list[int] = []
        self._tracks: list[tuple[int, str, int]] = []

    def add_node(self, name: str, parent: int | None, poses: Array | None, **contents: int) -> int:
        """`poses` is (4, 4) in the parent's frame, or (frames, 4, 4) for an animated node."""
        node: dict[str, Any] = {"name": name, **contents}
        number = self._add("nodes", node)
        if parent is None:
            self._roots.append(number)
        else:
            self._lists["nodes"][parent].setdefault("children", []).append(number)
        if poses is None:
            return number
        frames = poses.reshape(-1, 4, 4)
        keys = {"translation": frames[:, :3, 3], "rotation": _quaternions(frames[:, :3, :3])}
        for kind, values in keys.items():
            node[kind] = values[0].tolist()
            # A rotation is keyed even if it is still, so that the clip sets every joint.
            if poses.ndim == 3 and (kind == "rotation" or np.ptp(values, axis=0).any()):
                self._tracks.append((number, kind, self._add_array(values, "<f4")))
        return number

    def add_mesh(self, name: str, primitives: Iterable[dict[str, Any]]) -> int:
        return self._add("meshes", {"name": name, "primitives": list(primitives)})

    def add_skin(self, bones: list[int], poses: Array) -> int:
        """`poses` are those of the bones in the world, at rest. The first bone is the root."""
        inverses = np.linalg.inv(poses)
        inverses[:, 3] = 0, 0, 0, 1
        binding = self._add_array(inverses.mT, "<f4")
        skin = {"name": self._name, "joints": bones, "inverseBindMatrices": binding}
        return self._add("skins", skin)

    def primitive(
        self,
        vertices: Array,
        normals: Array,
        faces: Array,
        colour: ArrayLike,
        bones: Array | None = None,
    ) -> dict[str, Any]:
        """Triangles of one sRGB colour. `bones` binds each vertex to one bone of a skin."""
        attributes = {
            "POSITION": self._add_array(vertices, "<f4", _VERTICES),
            "NORMAL": self._add_array(normals, "<f4", _VERTICES),
        }
        if bones is not None:
            shares = np.tile([1, 0, 0, 0], (len(bones), 1))
            attributes["JOINTS_0"] = self._add_array(
                shares * bones[:, np.newaxis], "<u2", _VERTICES
            )
            attributes["WEIGHTS_0"] = self._add_array(shares, "<f4", _VERTICES)
        indices = self._add_array(faces.ravel(), "<u4", _INDICES)
        return {"attributes": attributes, "indices": indices, "material": self._material(colour)}

    def save(self) -> None:
        contents: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "Kinetoscope"},
            "scene": 0,
            "scenes": [{"name": self._name, "nodes": self._roots}],
        }
        if self._tracks:
            contents["animations"] = [self._animation()]
        buffer: dict[str, Any] = {"byteLength": len(self._data)}
        is_binary = self._path.suffix.lower() == ".glb"
        if not is_binary:
            buffer["uri"] = (
                "data:application/octet-stream;base64," + base64.b64encode(self._data).decode()
            )
        text = json.dumps(contents | self._lists | {"buffers": [buffer]}, allow_nan=False).encode()
        chunks = [text]
        if is_binary:
            text += b" " * (-len(text) % 4)
            size = 28 + len(text) + len(self._data)
            if size > _LARGEST:
                raise InputError(f"Cannot write {self._path}: it is over 4 GB. Save fewer frames.")
            head = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
            chunks = [head, text, struct.pack("<I4s", len(self._data), b"BIN"), bytes(self._data)]
        with replacing(self._path) as draft, draft.open("wb") as file:
            file.writelines(chunks)

    def _animation(self) -> dict[str, Any]:
        times = self._add_array(self._times, "<f4")
        return {
            "name": self._path.stem,
            "samplers": [{"input": times, "output": values} for _, _, values in self._tracks],
            "channels": [
                {"sampler": number, "target": {"node": node, "path": kind}}
                for number, (node, kind, _) in enumerate(self._tracks)
            ],
        }

    def _material(self, colour: ArrayLike) -> int:
        *shades, opacity = np.asarray(colour).tolist()
        linear = [
            s / 12.92 if s <= 0.04045 else min(((s + 0.055) / 1.055) ** 2.4, 1) for s in shades
        ]
        surface = {
            "baseColorFactor": [*linear, opacity],
            "metallicFactor": 0,
            "roughnessFactor": 0.5,
        }
        material = {
            "pbrMetallicRoughness": surface,
            "alphaMode": "BLEND" if opacity < 1 else "OPAQUE",
        }
        known = self._lists.get("materials", [])
        return known.index(material) if material in known else self._add("materials", material)

    def _add(self, kind: str, entry: dict[str, Any]) -> int:
        entries = self._lists.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1

    def _add_array(self, values: Array, dtype: str, target: int | None = None) -> int:
        """Every row is a multiple of four bytes, so all stay aligned."""
        array = np.ascontiguousarray(values, dtype)
        view = {"buffer": 0, "byteOffset": len(self._data), "byteLength": array.nbytes}
        self._data += array.tobytes()
        rows = array.reshape(len(array), -1)
        accessor = {
            "bufferView": self._add("bufferViews", view | ({"target": target} if target else {})),
            "componentType": _COMPONENTS[dtype],
            "count": len(array),
            "type": _TYPES[array.shape[1:]],
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self._add("accessors", accessor)


def _quaternions(rotations: Array) -> Array:
    """(m, 4) as x, y, z, w, by Shepperd's method. Each has the sign that is nearer the last's."""
    trace = np.trace(rotations, axis1=1, axis2=2)
    products = np.empty((len(rotations), 4, 4))  # four times those of the parts, in pairs
    products[:, :3, :3] = rotations + rotations.mT + np.multiply.outer(1 - trace, np.eye(3))
    products[:, 3, :3] = products[:, :3, 3] = (rotations - rotations.mT)[:, (2, 0, 1), (1, 2, 0)]
    products[:, 3, 3] = 1 + trace
    turns = products[np.arange(len(trace)), products.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    flips = np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1)
    turns[1:] *= np.cumprod(flips)[:, np.newaxis]
    return turns.clip(-1, 1)
