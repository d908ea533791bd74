"""Which ways `where` may keep: by their own tags, or by those of a relation that they form.

Most ways are buildings, and building their geometry is the slow step. So the ways that cannot be
kept are passed over here, and `where` then selects among the rest as it does in any format.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from sweep.model.values import value_key
from sweep.reading.formats.osm.extract import Extract
from sweep.reading.where import Condition

Tags: TypeAlias = dict[str, str]

# The types of relation whose ways are its shape. Those of a turn restriction, say, are not.
_SHAPES = ("multipolygon", "boundary", "route", "waterway", "multilinestring")
# A route also lists where its passengers wait.
_BESIDE_A_ROUTE = ("platform", "stop")


class Selection:
    def __init__(self, extract: Extract, where: Sequence[Condition]) -> None:
        self._extract = extract
        self.asked = [condition for condition in where if self._is_in_file(condition)]
        self._needed = [one for one in self.asked if one.needs_value]
        self._of_relations = self._relations_by_way() if self._needed else {}

    def _with_keys(self, kind: str, conditions: Sequence[Condition]) -> Iterator[Any]:
        """The objects that have a tag for each condition, whatever its value."""
        keyed = self._extract.osmium.filter.KeyFilter
        return self._extract.objects(kind, *(keyed(*_spellings(one.name)) for one in conditions))

    def _is_in_file(self, condition: Condition) -> bool:
        relations = self._with_keys("RELATION", [condition])
        return any(True for _ in self._with_keys("WAY", [condition])) or (
            condition.needs_value and any(one.tags.get("type") in _SHAPES for one in relations)
        )

    def _relations_by_way(self) -> dict[int, Tags]:
        """For each way in a relation that meets the conditions, the first such relation's tags."""
        found: dict[int, Tags] = {}
        versions: dict[int, int] = {}
        needed_keys = [_spellings(one.name) for one in self._needed]
        deleted = self._extract.marked_deleted(b"relation")
        for relation in self._extract.objects("RELATION"):
            version = versions.setdefault(relation.id, relation.version)
            if version and relation.version and version != relation.version:
                raise self._extract.several_versions("relation", relation.id)
            kind = relation.tags.get("type")
            if kind not in _SHAPES or relation.deleted or relation.id in deleted:
                continue
            if not all(any(key in relation.tags for key in keys) for keys in needed_keys):
                continue
            tags = ({"area": "yes"} if kind == "multipolygon" else {}) | dict(relation.tags)
            if _meets(tags, self.asked):
                for member in relation.members:
                    if member.type == "w" and not member.role.startswith(_BESIDE_A_ROUTE):
                        found.setdefault(member.ref, tags)
        return found

    def candidates(self) -> set[int] | None:
        """The ids of the ways that may be kept; None if any may be.

        Going by id also lets through another version of such a way, which may lack the tags.
        """
        if not self._needed:
            return None
        return {way.id for way in self._with_keys("WAY", self._needed)}.union(self._of_relations)

    def inherited(self, way: Any) -> Tags:
        """The tags that a way takes from its relation, if its own would not have it kept."""
        if not (self._of_relations and (tags := self._of_relations.get(way.id))):
            return {}
        if _meets(own := dict(way.tags), self._needed):
            return {}
        return {
            key: value
            for key, value in tags.items()
            if key not in own or any(one.applies_to([key]) for one in self._needed)
        }


def _meets(tags: Tags, where: Sequence[Condition]) -> bool:
    folded = {key.casefold(): value for key, value in tags.items()}
    return all(one.holds(value_key(folded.get(one.name.casefold()))) for one in where)


def _spellings(key: str) -> list[str]:
    """libosmium minds letter case, so a tag is looked for in the forms that tags come in."""
    return list(dict.fromkeys([key.lower(), key, key.upper(), key.capitalize()]))
