"""The chemical elements: their symbols, their sizes and the colours that chemists give them."""

import re
from functools import lru_cache
from typing import Any

SYMBOLS = """
    H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br
    Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er
    Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm
""".split()  # noqa: SIM905 - a table reads better than 96 quoted strings
BY_NUMBER = dict(enumerate(SYMBOLS, start=1))

# Covalent radii in picometres, so that bonded atoms touch.
_RADII = """
    37 32 128 96 84 76 71 66 57 58 166 141 121 111 107 105 102 106 203 176 170 160 153 139 139 132
    126 124 132 122 122 120 119 120 120 116 220 195 190 175 164 154 147 146 142 139 145 144 142 139
    139 138 139 140 244 215 207 204 203 201 199 198 198 196 194 192 192 189 190 187 187 175 170 162
    151 144 141 136 136 132 145 146 148 140 150 150 260 221 215 206 200 196 190 187 180 169
"""
RADII = {each: int(size) / 100 for each, size in zip(SYMBOLS, _RADII.split(), strict=True)}  # Å

COLOURS = {
    "H": "#eef1f6",
    "B": "#f5b0a8",
    "C": "#858d9c",
    "N": "#4a72f5",
    "O": "#f04444",
    "F": "#9be06a",
    "Na": "#a86bf0",
    "Mg": "#7fd648",
    "Al": "#c2b0b4",
    "Si": "#e8c08e",
    "P": "#ff9430",
    "S": "#f5d93b",
    "Cl": "#3fd160",
    "Ar": "#7fd0e0",
    "K": "#8a4fd0",
    "Ca": "#5cc98a",
    "Ti": "#b4bcc8",
    "Fe": "#dc6c3c",
    "Ni": "#62c070",
    "Cu": "#d4884a",
    "Zn": "#8a8ec0",
    "Br": "#b04434",
    "Ag": "#ccd0d8",
    "I": "#a040b0",
    "Pt": "#d2d2e4",
    "Au": "#f5c636",
}


def element_of(name: str) -> str | None:
    """The element in an atom's name, such as Cu, CU, O2 or OW."""
    letters = re.match("[A-Za-z]*", name)
    stem = letters[0] if letters else ""
    if stem.capitalize() in RADII:
        return stem.capitalize()
    return stem[0] if stem.isupper() and stem[0] in "HCNOSP" else None


def are_atomic_numbers(codes: list[Any]) -> bool:
    """Whether distinct codes, in order, are elements. Types of atom are counted from 0 or 1."""
    return set(codes) <= BY_NUMBER.keys() and codes[-1:] > [len(codes) + 2]


@lru_cache(maxsize=4096)
def element_in_residue(name: str, residue: str) -> str:
    """In a protein, CA is a carbon. It is calcium only as an ion, whose residue bears its name."""
    letters = name.lstrip("0123456789")
    is_ion = letters.rstrip("+-").upper() == residue.rstrip("+-").upper()
    if is_ion or letters[:1] not in "HCNOSP":
        return element_of(letters) or letters
    return letters[:1]
