"""What newly read files change in the lake: which flights come, which go, and each file's row."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake import duplicates, file_table, rows
from flightlake.lake.dates import day_of
from flightlake.lake.duplicates import KeptFlights, lacks_profile_of, same_part
from flightlake.lake.file_row import FileRow, Status
from flightlake.lake.profile_origin import ProfileOrigin
from flightlake.lake.rows import Row, among, without
from flightlake.lake.split_logs import later_files
from flightlake.lake.staging import StagedFile
from flightlake.storage.locations import is_url, lineage
from flightlake.wording import counted, grouped

# What made other recordings count as copies of a flight.
_identity = itemgetter("aircraft", "start_time", "fingerprint", "covered_s")


class Arrivals:
    """`added` and `leaving` are flights. `files` and `duplicates` are those tables, whole."""

    def __init__(
        self, arrived: Sequence[StagedFile], flights: pa.Table, files: pa.Table, copies: pa.Table
    ) -> None:
        before = _possible_copies(flights, arrived)
        self._flights, self._stored_files = KeptFlights(before), files
        self._replaced: list[Row] = []
        # Files that are read again go first, so that no other is set aside for a flight that then
        # changes.
        in_order = sorted(arrived, key=lambda file: not self._flights.from_bytes(file.row.hash))
        file_rows = list(map(self._admit, in_order))

        kept = self._flights.kept
        new = (flight for file in arrived for flight in file.flights)
        self.added = [each for each in new if kept.get(each.row["flight_id"]) is each.row]
        self.leaving = [each for each in before if kept.get(each["flight_id"]) is not each]
        self.duplicates = self._duplicates_table(copies)

        files = file_table.mark_to_read_again(files, self._copies_to_read_again(copies))
        files = self._with_inherited_profiles(file_table.with_arrivals(files, file_rows), file_rows)
        staying = without(flights, "flight_id", {each["flight_id"] for each in self.leaving})
        coming = (each.small("flights").select(flights.column_names) for each in self.added)
        after = pa.concat_tables([staying, *coming])
        self.files = file_table.with_duplicates_marked(files, after, self.duplicates)

    def _admit(self, file: StagedFile) -> FileRow:
        """Put the file's flights in place of its earlier ones, and return its row."""
        old, new = self._earlier_reading(file), [flight.row for flight in file.flights]
        missing = _no_longer_found(old, new)
        replaced = [each for each in old if each not in missing]
        self._flights.reread(replaced, new)
        self._replaced += replaced
        if not missing:
            return file.row
        reason = (
            f"read again, it lacks {counted(len(missing), 'flight')} that it had, which the lake "
            f"keeps ({grouped([each['flight_id'] for each in missing])}); check the profile's "
            "channels and units, or `flightlake remove` what was never a flight"
        )
        return replace(file.row, status=Status.REJECTED, reason=reason)

    def _earlier_reading(self, file: StagedFile) -> list[Row]:
        """The kept flights from this file's very bytes that its new reading replaces, in order."""
        row = file.row
        if row.status not in (Status.PROCESSED, Status.GROUND_ONLY):
            return []
        same = self._flights.from_bytes(row.hash)
        if row.left_out:
            same = [each for each in same if day_of(each) in file.dates]
        if file.grown_from and file.grown_from != row.hash:
            same += [
                old
                for old in self._flights.from_bytes(file.grown_from)
                if old["path"] == row.path and any(same_part(new.row, old) for new in file.flights)
            ]
        replaced = (old for old in same if old["path"] == row.path or self._follows(old, file))
        # A joined flight is taken apart only if all of its files can be read again.
        whole = (old for old in replaced if not any(map(self._has_moved, later_files(old))))
        return sorted(whole, key=itemgetter("start_s"))

    def _follows(self, old: Row, file: StagedFile) -> bool:
        """A flight at another path stays there, unless its file has moved or the models differ."""
        if not file.flights or lacks_profile_of(file.flights[0].row, old):
            return False
        arriving = ((each.row["fleet"], each.row["models"]) for each in file.flights)
        newer = any(fleet == old["fleet"] and models != old["models"] for fleet, models in arriving)
        return newer or self._has_moved(old)

    def _has_moved(self, source: Row) -> bool:
        """Whether a path no longer holds the bytes that were read there."""
        files = self._stored_files
        there = files.filter(among(files, "path", [source["path"]]))["hash"].to_pylist()
        return there not in ([], [source["file_hash"]]) or _is_gone(source["path"])

    def _copies_to_read_again(self, copies: pa.Table) -> list[str]:
        """The files set aside for a flight that has now changed. They may be copies no longer."""
        kept = self._flights.kept
        changed = {
            old["flight_id"]
            for old in self._replaced
            if old["flight_id"] not in kept or _identity(kept[old["flight_id"]]) != _identity(old)
        }
        return list(copies.filter(among(copies, "kept_flight_id", changed))["path"].to_pylist())

    def _with_inherited_profiles(self, files: pa.Table, arrived: Sequence[FileRow]) -> pa.Table:
        """A moved or copied file that lacks its original's profile is read again under that."""
        pairs = list(self._flights.lacking_profile)
        # Without its profile a file may give no flight at all, and is then known by its bytes.
        for row in (each for each in arrived if each.status != Status.IGNORED):
            copy = row.columns() | {"file_hash": row.hash}
            originals = self._flights.from_bytes(row.hash)
            pairs += [(copy, each) for each in originals if lacks_profile_of(copy, each)]
        by_origin: dict[str, list[Row]] = {}
        for copy, original in pairs:
            origin = ProfileOrigin.parse(original["profile_from"])
            inherited = replace(origin, inherited=original["profile"]).text
            by_origin.setdefault(inherited, []).append(duplicates.source_of(copy))
        for inherited, copies in by_origin.items():
            chosen = file_table.is_source_of(files, pa.Table.from_pylist(copies))
            paths = files.filter(chosen)["path"].to_pylist()
            files = file_table.updated(files, chosen, profile_from=inherited)
            files = file_table.mark_to_read_again(files, paths)
        return files

    def _duplicates_table(self, stored: pa.Table) -> pa.Table:
        """With every old id leading straight to a flight that is kept."""
        kept, set_aside = self._flights.kept, self._flights.set_aside
        successor = {f["flight_id"]: to for f, to in set_aside if to != f["flight_id"]}
        touched = pc.or_(
            among(stored, "kept_flight_id", successor),
            among(stored, "flight_id", successor.keys() | kept.keys()),
        )
        copies = {(c["flight_id"], c["path"]): c for c in stored.filter(touched).to_pylist()}
        for flight, winner in set_aside:
            copy = duplicates.copy_row(flight) | {"kept_flight_id": winner}
            copies[flight["flight_id"], flight["path"]] = copy
        for flight in kept.values():
            copies.pop((flight["flight_id"], flight["path"]), None)
        for copy in copies.values():
            while copy["kept_flight_id"] not in kept and copy["kept_flight_id"] in successor:
                copy["kept_flight_id"] = successor[copy["kept_flight_id"]]
        new = rows.from_rows("duplicates", list(copies.values()))
        return pa.concat_tables([stored.filter(pc.invert(touched)), new])


def _no_longer_found(old: Sequence[Row], new: Sequence[Row]) -> list[Row]:
    """A wrong channel mapping can make a flight look like taxiing, and must not delete it."""
    if len(new) >= len(old):  # Their times may all differ, as under another `rate_hz`.
        return []
    return [a for a in old if not any(same_part(a, b) or same_part(b, a) for b in new)]


def _is_gone(path: str) -> bool:
    """A bucket is not asked, since the lake's lock is held."""
    return not is_url(path) and not any(Path(each).is_file() for each in lineage(path))


def _possible_copies(flights: pa.Table, files: Sequence[StagedFile]) -> list[Row]:
    """The lake's flights that could be the same as one of these, whatever their month."""
    arrivals = [flight.row for file in files for flight in file.flights]
    # A flight that began more than two days earlier is over, so only starts need be compared.
    days = {day - back for each in arrivals for day in duplicates.days(each) for back in range(3)}
    day = pc.divide(flights["start_time"].cast(pa.int64()), 86_400_000_000)
    near = pc.and_(
        among(flights, "aircraft", {each["aircraft"] for each in arrivals}),
        pc.is_in(day, pa.array(days, pa.int64())),
    )
    for name in ("fingerprint", "flight_id"):
        near = pc.or_(near, among(flights, name, {each[name] for each in arrivals}))
    hashes = {each for file in files for each in (file.row.hash, file.grown_from)}
    near = pc.or_(near, among(flights, "file_hash", hashes))
    openings = pa.table({"it": pc.utf8_slice_codeunits(flights["blocks"], 0, duplicates.OPENING)})
    near = pc.or_(near, among(openings, "it", set(map(duplicates.opening, arrivals))))
    return list(flights.filter(near).to_pylist())
