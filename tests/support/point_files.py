"""Writers of small point files, each by its format's own rules."""

import struct

import h5py
import laspy
import lzf
import numpy as np
import pyproj

UTM = pyproj.CRS("EPSG:32633")
RANDOM = np.random.default_rng(7)
PLACES = RANDOM.uniform(-9, 9, (40, 3)).round(3)
COLOURS = RANDOM.integers(0, 256, (40, 3)).astype("u1")
HEAT = RANDOM.uniform(0, 1, 40).round(4)


def text_of(*columns, separator=" "):
    rows = zip(*(np.asarray(each).tolist() for each in columns), strict=True)
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def write_las(path, places=PLACES, colours=None, *, scales=0.001, crs=None, layout=7, **fields):
    header = laspy.LasHeader(point_format=layout)
    header.scales, header.offsets = np.ones(3) * scales, np.floor(places[0])
    if crs:
        header.add_crs(crs)
    scan = laspy.LasData(header)
    scan.x, scan.y, scan.z = places.T
    if colours is not None:
        scan.red, scan.green, scan.blue = colours.T
    for name, values in fields.items():
        scan[name] = values
    scan.write(path)
    return path


def write_ply(path, order="<"):
    """With an element before the vertices, and faces after them."""
    layout = {"<": "binary_little_endian", ">": "binary_big_endian", "": "ascii"}[order]
    properties = ["float heat", "double x", "double y", "double z"]
    properties += ["uchar red", "uchar green", "uchar blue"]
    lines = ["ply", f"format {layout} 1.0", "comment element vertex 9", "element camera 1"]
    lines += ["property list uchar short marks", "element vertex 40"]
    lines += [f"property {each}" for each in properties]
    lines += ["element face 1", "property list uchar int vertex_indices", "end_header\n"]
    body = f"2 5 6\n{text_of(HEAT, *PLACES.T, *COLOURS.T)}3 0 1 2\n".encode()
    if order:
        rows = zip(HEAT, *PLACES.T, *COLOURS.T, strict=True)
        body = b"".join(struct.pack(f"{order}f3d3B", *row) for row in rows)
        body = struct.pack(f"{order}B2h", 2, 5, 6) + body + struct.pack(f"{order}B3i", 3, 0, 1, 2)
    path.write_bytes("\n".join(lines).encode() + body)
    return path


def write_pcd(path, data="binary", places=PLACES):
    """With capitals, padding, and a field of two numbers."""
    packed = (COLOURS.astype("u4") @ np.array([1 << 16, 1 << 8, 1], "u4")).view("f4")
    pair = np.column_stack([HEAT, -HEAT])
    fields = [*places.T.astype("f4"), packed, np.zeros(40, "u1"), pair.astype("f4")]
    head = "# .PCD v.5\nVERSION .5\nFIELDS X Y Z RGB _ pair\nSIZE 4 4 4 4 1 4\nTYPE F F F F U F\n"
    head += f"COUNT 1 1 1 1 1 2\nWIDTH 40\nHEIGHT 1\nPOINTS 40\nDATA {data}\n"
    if data == "ascii":
        body = text_of(*places.T, packed, fields[4], *pair.T, separator="  ").encode()
    elif data == "binary":
        body = b"".join(each[row].tobytes() for row in range(40) for each in fields)
    else:
        whole = b"".join(each.tobytes() for each in fields)
        body = lzf.compress(whole, 9999)
        body = struct.pack("<II", len(body), len(whole)) + body
    path.write_bytes(head.encode() + body)
    return path


def dump_frame(step, names, *columns, bounds="pp pp pp\n-10 10\n-10 10\n-10 10"):
    head = f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(columns[0])}\n"
    return f"{head}ITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {names}\n{text_of(*columns)}"


def write_dump(path, frames=3):
    types = np.arange(40) % 3 + 1
    path.write_text(
        "".join(dump_frame(10 * n, "type x y z", types, *(PLACES + n).T) for n in range(frames))
    )
    return path


def write_xyz(path, frames=3):
    comment = 'Lattice="9 0 0 1 8 0 0 0 7" Properties=species:S:1:pos:R:3:fixed:L:1:force:R:3'
    columns = ["O", "H"] * 20, ["T", "F"] * 20
    bodies = (text_of(columns[0], *(PLACES + n).T, columns[1], *PLACES.T) for n in range(frames))
    path.write_text("".join(f"40\n{comment}\n{body}" for body in bodies))
    return path


def write_pdb(path, frames=3):
    text = "CRYST1   20.000   30.000   40.000  90.00  90.00  60.00 P 1\n"
    for n in range(frames):
        text += f"MODEL {n + 1:8}\n"
        for number, (x, y, z) in enumerate(PLACES + n):
            residue = "ALA" if number else " CA"
            text += f"ATOM  {number:5}  CA  {residue} A{number:4}    {x:8.3f}{y:8.3f}{z:8.3f}\n"
        text += "ENDMDL\n"
    path.write_text(text + "END\n")
    return path


def write_gro(path, frames=3):
    text = ""
    for n in range(frames):
        text += f"Water t= {n}.00000\n   40\n"
        for number, (x, y, z) in enumerate(PLACES + n):
            text += f"{number:5}SOL     OW{number:5}{x:8.3f}{y:8.3f}{z:8.3f}\n"
        text += "   2.0   3.0   4.0\n"
    path.write_text(text)
    return path


def write_snapshot(path):
    with h5py.File(path, "w") as root:
        root.create_group("Header").attrs.update(BoxSize=20.0, MassTable=[0, 5, 0, 0, 0, 0])
        root["PartType0/Coordinates"], root["PartType1/Coordinates"] = PLACES[:30], PLACES[30:]
        root["PartType0/Density"], root["PartType0/Masses"] = HEAT[:30], HEAT[:30]
        root["PartType0/Velocities"], root["PartType1/Velocities"] = PLACES[:30], PLACES[30:]
    return path


def write_table(path):
    rows = text_of(HEAT, *PLACES.T[::-1], *COLOURS.T, separator=",")
    path.write_text(f"heat,Z,Y,X,Red,Green,Blue\n{rows}")
    return path


def write_npy(path):
    np.save(path, PLACES + np.arange(3)[:, np.newaxis, np.newaxis])
    return path


def write_npz(path):
    np.savez_compressed(path, velocities=-PLACES, positions=PLACES, heat=HEAT, colors=COLOURS)
    return path


WRITERS = {
    "a.las": lambda path: write_las(path, PLACES, COLOURS),
    "a.laz": lambda path: write_las(path, PLACES, COLOURS.astype("u2") * 257),
    "old.laz": lambda path: write_las(path, PLACES, COLOURS.astype("u2") << 8, layout=3),
    "little.ply": write_ply,
    "big.ply": lambda path: write_ply(path, ">"),
    "text.ply": lambda path: write_ply(path, ""),
    "binary.pcd": write_pcd,
    "text.pcd": lambda path: write_pcd(path, "ascii"),
    "packed.pcd": lambda path: write_pcd(path, "binary_compressed"),
    "a.csv": write_table,
    "a.npz": write_npz,
    "a.npy": write_npy,
    "a.lammpstrj": write_dump,
    "a.xyz": write_xyz,
    "a.pdb": write_pdb,
    "a.gro": write_gro,
    "a.hdf5": write_snapshot,
}
COLOURED = list(WRITERS)[:11]
TRAJECTORIES = ["a.lammpstrj", "a.xyz", "a.pdb", "a.gro"]
