"""URDF, the XML in which robots are described, read into links, joints and visual shapes.

Only the children of <robot> count, so a <joint> inside a <transmission> is none. Nothing is
guessed: an element that cannot be read is refused by its name and line.
"""

import math
import re
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.files import read_text
from viewer.chains.spatial.transforms import pose_from

BUILT_IN = Path(__file__).parent / "robots"  # holds NAME.urdf for each built-in robot
MOST_LINKS, MOST_VISUALS = 2000, 10_000
_MOST_ELEMENTS = 200_000
_FARTHEST = 1e6  # metres, or radians, in an origin or a size
_KINDS = "revolute", "continuous", "prismatic", "fixed"
_XACRO = "is a xacro template. Expand it first: pip install xacro, then xacro FILE > robot.urdf"

Colour = tuple[float, ...]  # red, green, blue and opacity, from 0 to 1


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str
    parent: str
    child: str
    origin: Array  # (4, 4): the child's frame in the parent's, at a value of 0
    axis: Array  # of unit length, in the child's frame
    low: float
    high: float
    # Its value is multiplier × the leader's + offset. One that moves by itself leads itself.
    leader: str
    multiplier: float = 1.0
    offset: float = 0.0

    @property
    def is_locked(self) -> bool:
        """Whether it would move by itself, but its limits leave it no room."""
        return self.low == self.high and self.leader == self.name


@dataclass(frozen=True, eq=False)
class Visual:
    link: str
    origin: Array
    shape: str  # box, cylinder, sphere or mesh
    size: Array  # its extent along x, y and z, or a mesh's scale
    filename: str
    colour: Colour | None


@dataclass(frozen=True, eq=False)
class Description:
    name: str
    path: Path
    links: tuple[str, ...]  # in the order of the file, as the joints are
    root: str
    joints: tuple[Joint, ...]
    outward: tuple[Joint, ...]  # the same joints, each after the one that carries it
    visuals: tuple[Visual, ...]


def read_urdf(path: Path, text: str | None = None) -> Description:
    """`text` stands for the file's contents, if they are known already."""
    if path.suffix.lower() == ".xacro":
        raise InputError(f"{path} {_XACRO}")
    return _Reader(path, read_text(path) if text is None else text).read()


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._lines: dict[Element, int] = {}
        self._owners: dict[Element, Element] = {}  # the link or the joint that holds each
        self._robot = self._parse(text)

    def read(self) -> Description:
        robot = self._robot
        if robot.tag != "robot":
            self._refuse(robot, "A URDF file's outermost element is <robot>.")
        links, elements = self._by_name("link"), self._by_name("joint")
        if not 1 <= len(links) <= MOST_LINKS:
            self._refuse(robot, f"It has {len(links):,} links. Give 1 to {MOST_LINKS:,}.")
        if (count := len(robot.findall("link/visual"))) > MOST_VISUALS:
            self._refuse(robot, f"It has {count:,} visuals. Give {MOST_VISUALS:,} at most.")
        joints = {name: self._joint(element, links) for name, element in elements.items()}
        root, outward = self._order(links, joints, elements)
        self._follow_mimics(joints, elements)
        self._warn_of_limits(joints)
        colours = {
            each.get("name"): self._colour(each)
            for each in robot.findall("link/visual/material") + robot.findall("material")
            if each.find("color") is not None and each.get("name")
        }
        visuals = [
            self._visual(name, visual, colours)
            for name, link in links.items()
            for visual in link.findall("visual")
        ]
        return Description(
            robot.get("name") or self._path.stem,
            self._path,
            tuple(links),
            root,
            tuple(joints.values()),
            tuple(joints[name] for name in outward),
            tuple(filter(None, visuals)),
        )

    def _parse(self, text: str) -> Element:
        """Without namespaces, since many files use prefixes that they never declare."""
        parser, builder = expat.ParserCreate(), TreeBuilder()

        def start(tag: str, attributes: dict[str, str]) -> None:
            if tag.startswith("xacro:"):
                raise InputError(f"{self._path} {_XACRO}")
            if len(self._lines) == _MOST_ELEMENTS:
                raise InputError(f"{self._path} has over {_MOST_ELEMENTS:,} elements. Remove some.")
            self._lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

        def refuse_doctype(*_: object) -> None:
            raise InputError(
                f"{self._path}, line {parser.CurrentLineNumber}: a DOCTYPE is not allowed, since "
                "its entities can read other files. Remove it."
            )

        parser.StartElementHandler, parser.EndElementHandler = start, builder.end
        parser.StartDoctypeDeclHandler = refuse_doctype
        try:
            # The text is decoded already, and ROS lets blank lines come before the declaration.
            parser.Parse(re.sub(r"<\?xml [^>\n]*>", "", text, count=1), True)
        except expat.ExpatError as error:
            raise InputError(f"{self._path} is not valid XML: {error}. Mend it there.") from None
        robot = builder.close()
        self._owners = {part: owner for owner in robot for part in owner.iter()}
        return robot

    def _refuse(self, element: Element, problem: str) -> NoReturn:
        owner = self._owners.get(element, element)
        where = f"<{owner.tag}>"
        if owner.get("name"):
            where = f"<{owner.tag}> {quoted(owner.get('name'))}"
        if owner is not element:
            where = f"<{element.tag}> of {where}"
        raise InputError(f"{self._path}, line {self._lines[element]}, {where}: {problem}")

    def _by_name(self, tag: str) -> dict[str, Element]:
        found: dict[str, Element] = {}
        for element in self._robot.findall(tag):
            name = self._text(element, "name")
            if name in found:
                self._refuse(element, f"Another {tag} has this name. Rename one of them.")
            found[name] = element
        return found

    def _text(self, element: Element, key: str) -> str:
        text = element.get(key, "")
        if not text.strip():
            self._refuse(element, f'It has no {key}. Add {key}="...".')
        if "${" in text:
            raise InputError(f"{self._path} {_XACRO}")
        return text

    def _child(self, element: Element, tag: str) -> Element:
        child = element.find(tag)
        if child is None:
            self._refuse(element, f"It has no <{tag}>. Add one.")
        return child

    def _numbers(
        self,
        element: Element | None,
        key: str,
        default: tuple[float, ...],
        most: float = _FARTHEST,
    ) -> list[float]:
        """As many as `default` has. NaN there makes the attribute one that must be given."""
        if element is None or not (element.get(key, "").strip() or math.isnan(default[0])):
            return [float(each) for each in default]
        text = self._text(element, key)
        try:
            numbers = [float(word) for word in text.split()]
        except ValueError:
            numbers = []
        if len(numbers) != len(default) or not all(abs(each) <= most for each in numbers):
            count = f"{len(default)} numbers, with spaces between" if default[1:] else "a number"
            bound = f", within ±{most:,.0f}" if most < math.inf else ""
            self._refuse(element, f"{key} is {quoted(text)}. Give {count}{bound}.")
        return numbers

    def _origin(self, owner: Element) -> Array:
        origin = owner.find("origin")
        if origin is not None and (unknown := origin.attrib.keys() - {"xyz", "rpy"}):
            self._refuse(origin, f"{quoted(min(unknown))} is not read. Give only xyz and rpy.")
        return pose_from(*(self._numbers(origin, key, (0, 0, 0)) for key in ("xyz", "rpy")))

    def _joint(self, element: Element, links: dict[str, Element]) -> Joint:
        name, kind = element.attrib["name"], self._text(element, "type").strip().lower()
        if kind in ("floating", "planar"):
            self._refuse(element, f"The type {quoted(kind)} is not read. Make it fixed.")
        if kind not in _KINDS:
            self._refuse(element, f"The type {quoted(kind)} is not read. Use {', '.join(_KINDS)}.")
        for tag in ("parent", "child", "origin", "axis", "limit", "mimic"):
            if repeats := element.findall(tag)[1:]:
                self._refuse(repeats[0], "The joint has one already. Remove one of them.")
        parent, child = (self._link(element, tag, links) for tag in ("parent", "child"))
        axis, low, high = np.array([1.0, 0, 0]), -math.inf, math.inf
        if kind != "fixed":
            axis = np.array(self._numbers(element.find("axis"), "xyz", (1, 0, 0)))
            if np.linalg.norm(axis) < 1e-12:
                self._refuse(self._child(element, "axis"), "It is zero. Give it a direction.")
        if kind in ("revolute", "prismatic"):
            limit = self._child(element, "limit")
            low, high = (self._numbers(limit, key, (0,), math.inf)[0] for key in ("lower", "upper"))
            if low > high or low > _FARTHEST or high < -_FARTHEST:
                self._refuse(limit, f"It runs from {low:g} to {high:g}. Give lower, then upper.")
        axis /= np.linalg.norm(axis)
        return Joint(name, kind, parent, child, self._origin(element), axis, low, high, name)

    def _link(self, joint: Element, tag: str, links: dict[str, Element]) -> str:
        element = self._child(joint, tag)
        name = self._text(element, "link")
        if name not in links:
            self._refuse(element, f"There is no link {quoted(name)}. Add it, or mend the name.")
        return name

    def _follow_mimics(self, joints: dict[str, Joint], elements: dict[str, Element]) -> None:
        """Give each mimic the leader that is at the end of its line of mimics."""
        waiting = {
            name: mimic
            for name, element in elements.items()
            if (mimic := element.find("mimic")) is not None and joints[name].kind != "fixed"
        }
        for name in list(waiting):
            line: dict[str, Element] = {}
            while name in waiting:
                mimic = line[name] = waiting.pop(name)
                name = self._text(mimic, "joint")
                if name not in joints or joints[name].kind == "fixed":
                    self._refuse(mimic, f"There is no moving joint {quoted(name)}. Mend the name.")
                if name in line:
                    self._refuse(mimic, "The mimics form a circle. Let one move by itself.")
            for name, mimic in reversed(line.items()):
                led = joints[mimic.attrib["joint"]]
                (factor,) = self._numbers(mimic, "multiplier", (1,))
                (shift,) = self._numbers(mimic, "offset", (0,))
                multiplier, offset = factor * led.multiplier, factor * led.offset + shift
                if max(abs(multiplier), abs(offset)) > _FARTHEST:
                    self._refuse(mimic, "With its leaders' it passes ±1,000,000. Make it smaller.")
                joints[name] = replace(
                    joints[name], leader=led.leader, multiplier=multiplier, offset=offset
                )

    def _order(
        self, links: dict[str, Element], joints: dict[str, Joint], elements: dict[str, Element]
    ) -> tuple[str, list[str]]:
        """The root link, and the joints' names from there outward."""
        carriers: dict[str, str] = {}
        carried: dict[str, list[str]] = {link: [] for link in links}
        for name, joint in joints.items():
            if joint.child in carriers:
                problem = f"{quoted(carriers[joint.child])} has the same child, which closes a loop"
                self._refuse(elements[name], f"{problem}. A robot must be a tree.")
            carriers[joint.child] = name
            carried[joint.parent].append(name)
        roots = [link for link in links if link not in carriers]
        if roots[1:]:
            problem = f"No joint leads to it or to {quoted(roots[0])}, and a robot has one root"
            self._refuse(links[roots[1]], f"{problem}. Join them with a fixed joint.")
        outward = list(carried[roots[0]]) if roots else []
        for name in outward:  # which grows
            outward += carried[joints[name].child]
        if looped := joints.keys() - outward:
            self._refuse(elements[min(looped)], "It is on a loop. A robot must be a tree.")
        return roots[0], outward

    def _warn_of_limits(self, joints: dict[str, Joint]) -> None:
        # CAD programs write 0 and 0 where no limits were filled in.
        if locked := [name for name, joint in joints.items() if joint.is_locked and not joint.low]:
            others = f" (one of {len(locked):,} that are)" if locked[1:] else ""
            warnings.warn(
                f"The joint {quoted(locked[0])} of {self._path} is locked by limits of 0 and 0"
                f"{others}. Give a lower and an upper limit, or use the type continuous.",
                stacklevel=5,
            )
        ends = [
            abs(end)
            for joint in joints.values()
            for end in (joint.low, joint.high)
            if joint.kind == "revolute" and end
        ]
        if ends and all(15 <= end <= 360 and end % 5 == 0 for end in ends):
            message = f"The limits in {self._path} look like degrees. URDF takes radians."
            warnings.warn(message, stacklevel=5)

    def _colour(self, material: Element) -> Colour:
        rgba = np.array(self._numbers(material.find("color"), "rgba", (0.8, 0.8, 0.8, 1)))
        if rgba[:3].max() > 2:  # some exporters write bytes
            rgba[:3] /= 255
        return tuple(rgba.clip(0, 1).tolist())

    def _visual(
        self, link: str, element: Element, colours: dict[str | None, Colour]
    ) -> Visual | None:
        """None for a shape that URDF does not define."""
        material, colour = element.find("material"), None
        if material is not None:
            is_own = material.find("color") is not None
            colour = self._colour(material) if is_own else colours.get(material.get("name"))
        shape, filename, needed = element.find("geometry/*"), "", (math.nan,)
        if shape is None:
            return None
        if shape.tag == "box":
            size = self._numbers(shape, "size", needed * 3)
        elif shape.tag == "sphere":
            size = [2 * self._numbers(shape, "radius", needed)[0]] * 3
        elif shape.tag == "cylinder":
            width = 2 * self._numbers(shape, "radius", needed)[0]
            size = [width, width, *self._numbers(shape, "length", needed)]
        elif shape.tag == "mesh":
            count = 1 if len(shape.get("scale", "").split()) == 1 else 3
            size = self._numbers(shape, "scale", (1,) * count) * (3 // count)
            filename = self._text(shape, "filename")
        else:
            return None
        return Visual(link, self._origin(element), shape.tag, np.array(size), filename, colour)
