"""What a DXF or a GeoJSON file holds, before it is taken as a site or as a path."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.base.values import choose
from viewer.vehicles.model.areas import with_layers_as_area
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.sites import Label, Obstacle, Site, Source, Underlay, listed, one_line
from viewer.vehicles.model.verdicts import Doubt

_MOST_LISTED = 8  # kinds or layers in one sentence


class Feature(NamedTuple):
    name: str
    layer: str
    shape: "shapely.Geometry"  # in metres
    course: "shapely.Geometry | None"  # what it adds to a path: lines or points, in order
    is_directed: bool = True  # an arc is stored anticlockwise, whichever way it was drawn
    kerb: bool = False
    gear: object = None  # its direction of travel, as the file gives it
    axle: str = ""  # whose path it is, in an overlay of our own
    kind: str = ""  # the `type` of a GeoJSON feature
    is_dashed: bool | None = None  # for a format that has line types and no gears
    reach: float = 0.0  # metres beyond its shape to which its properties say that it extends


class Unread(NamedTuple):
    """A kind of entity that could not be read, and that may well be an obstacle."""

    kind: str
    layer: str
    block: str = ""  # the name of one that is missing
    file: str = ""  # that the block stands for


@dataclass(frozen=True, eq=False)
class Drawing:
    features: list[Feature]
    coordinates: Coordinates
    source: Source
    unread: Mapping[Unread, int] = field(default_factory=dict)
    labels: tuple[Label, ...] = ()

    @cached_property
    def layers(self) -> list[str]:
        return sorted({each.layer for each in self.features})

    def layer(self, name: str) -> str:
        """The layer that `name` spells. Letter case does not count, as in CAD."""
        for layer in self.layers:
            if layer.casefold() == name.casefold():
                return layer
        shown = {one_line(each): each for each in self.layers if each}
        try:
            return shown[choose(name, shown, "layer")]
        except InputError as error:
            raise InputError(f"{self.source.name}: {error} Only layers in view count.") from None

    def site(
        self, kerbs: Iterable[str] = (), ignore: Iterable[str] = (), area: Iterable[str] = ()
    ) -> Site:
        """All but the layers to `ignore`. Those in `kerbs` are kerbs, and in `area` its area."""
        low, ignored = self._layers_named(kerbs), self._layers_named(ignore)
        notes = self.source.notes
        if ignored:  # which whoever checks the sheet must be told
            notes += (f"Layers ignored as asked: {', '.join(map(one_line, sorted(ignored)))}.",)
        unread = [each for each in self.unread if not self._is_ignored(each, ignored)]
        kept = [each for each in self.features if each.layer not in ignored]
        doubts = self.doubts_with(unread) + _doubts_of_reach(kept)
        source = replace(self.source, notes=notes, doubts=doubts)
        obstacles = tuple(
            Obstacle(
                each.name, each.shape, "wall", each.kerb or each.layer in low, each.layer, each.kind
            )
            for each in kept
        )
        if not obstacles:  # or an empty file would say that anything fits
            why = [*notes, *(each.text for each in source.doubts), "Add some, or give no site."]
            raise InputError(f"{source.name} has no obstacles. {' '.join(why)}")
        under = Underlay(
            tuple(each.shape for each in self.features if each.layer in ignored), self.labels
        )
        site = Site(obstacles, (), self.coordinates, source, underlay=under)
        return with_layers_as_area(site, area)

    def doubts_with(self, unread: Iterable[Unread]) -> tuple[Doubt, ...]:
        """Those of the whole file, and those of some of what was not read."""
        texts, kinds, layers = [], Counter[str](), []
        name = one_line(self.source.name)
        for each in unread:
            cure = f"or give --ignore {one_line(each.block)} if it holds no obstacle."
            if each.file:
                texts.append(
                    f"{name} refers to {one_line(each.file)}, which could not be read from its "
                    f"folder. Put it there as a DXF, {cure}"
                )
            elif each.block:
                texts.append(f"{name} places a block that it lacks. Export it again, {cure}")
            else:
                kinds[each.kind] += self.unread[each]
                layers.append(each.layer)
        if kinds:
            texts.append(
                f"Could not read {tally(kinds)} in {name}, on layer {listed(layers, 8)}. "
                "Explode any obstacle into lines, or name the layer with --ignore."
            )
        return (*self.source.doubts, *map(Doubt, dict.fromkeys(texts)))

    def _is_ignored(self, unread: Unread, ignored: set[str]) -> bool:
        """A missing block has layers of its own, so to ignore the one that it is placed on says
        nothing of it, unless that layer has nothing else to ignore.
        """
        if unread.block in ignored - {""}:
            return True
        return unread.layer in ignored and not (unread.block and unread.layer in self.layers)

    def _layers_named(self, names: Iterable[str]) -> set[str]:
        """A reference's layer, such as SURVEY|KERBS, also goes by either of its two names."""
        known = {*self.layers, *(name for each in self.unread for name in (each.layer, each.block))}
        chosen: set[str] = set()
        for name in names:
            wanted = f"|{name.casefold()}|"
            found = {each for each in known if each and wanted in f"|{each.casefold()}|"}
            chosen |= found or {self.layer(name)}
        return chosen


def _doubts_of_reach(features: Iterable[Feature]) -> tuple[Doubt, ...]:
    """No standard gives such a property a unit, so it is not drawn."""
    widest = max(features, key=lambda each: each.reach, default=None)
    if not (widest and widest.reach):
        return ()
    text = (
        f"{one_line(widest.name)} was read with no thickness, but its radius or width may add "
        f"{widest.reach:g} m. Draw such things as polygons, or remove that property."
    )
    return (Doubt(text, widest.reach, is_of_place=False),)


def tally(counts: Mapping[str, int]) -> str:
    """ "12 LINE, 3 ARC", the commonest first."""
    ranked = Counter(counts).most_common()
    listed = [f"{count:,} {one_line(kind)[:40]}" for kind, count in ranked[:_MOST_LISTED]]
    rest = sum(count for _, count in ranked[_MOST_LISTED:])
    return ", ".join(listed) + (f" and {rest:,} more" if rest else "")
