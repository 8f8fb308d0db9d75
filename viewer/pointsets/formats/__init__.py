"""The formats of point files, a module for each. A file's content says which it is.

A module has `recognises(head)`, which judges a file's first bytes, and `index(file)`, which counts
its frames and says how to read one.
"""

from types import ModuleType

from viewer.base.errors import InputError
from viewer.pointsets.formats import gro, hdf5, lammps, las, npy, pcd, pdb, ply, table, xyz
from viewer.pointsets.formats.datafile import DataFile, Index

KINDS = (
    "LAS, LAZ, PLY, PCD, HDF5, NumPy's .npy and .npz, LAMMPS dumps, XYZ, PDB, GRO, "
    "and text tables such as CSV"
)

_FORMATS = (las, ply, hdf5, npy, pcd, lammps, pdb, gro, xyz, table)  # the surest marks first
# What a file that bears no format's mark was meant to be.
_BY_SUFFIX = {".las": "LAS", ".laz": "LAZ", ".ply": "PLY", ".pcd": "PCD", ".lammpstrj": "LAMMPS"}
_BY_SUFFIX |= {".h5": "HDF5", ".hdf5": "HDF5", ".h5md": "HDF5"}


class UnknownKindError(InputError):
    """The file holds no points that we know how to read."""


def index(file: DataFile) -> Index:
    with file.blamed():
        found = _format_of(file).index(file)
        if file.is_cut_off and not file.frame_starts:
            raise InputError("Its gzip stream is cut off or damaged. Copy or write it again.")
        return found


def _format_of(file: DataFile) -> ModuleType:
    head = file.head()
    if found := next((each for each in _FORMATS if each.recognises(head)), None):
        return found
    if not head.strip():
        raise InputError("It is empty. If it is still being written, wait for that.")
    if file.suffix in (".npy", ".npz"):
        raise InputError("It is not a whole array of numbers. Write it with numpy.save.")
    if file.suffix in (".csv", ".pts", ".xyz") and b"\0" not in head:
        raise InputError("It has no rows of numbers. Write each point's x, y and z on a line.")
    meant = _BY_SUFFIX.get(file.suffix)
    cause = f"It does not begin as a {meant} file does" if meant else "It is of no known kind"
    raise UnknownKindError(f"{cause}. Points are read from {KINDS}, gzipped or not.")
