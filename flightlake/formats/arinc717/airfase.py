"""AirFASE `.prm` layouts: fixed-column records, those of one parameter opening with PA11."""

from collections import defaultdict
from dataclasses import replace

from flightlake.formats.arinc717.layout import (
    FrameCounter,
    Kind,
    Layout,
    Parameter,
    Part,
    Sample,
    Segment,
    packed_digits,
    stacked,
)

_KINDS: dict[str, Kind] = {"BNR": "bnr", "BCD": "bcd", "DIS": "discrete"}
# Names, positions, ranges, polynomials, display, words and superframe: what is understood here.
_UNDERSTOOD = {"PA11", "PA12", "PA17", "PA21", "PA22", "PA31", "PA41", "PA50", "PA62", "PA70"}

Records = defaultdict[str, list[str]]


def recognises(data: bytes) -> bool:
    return b"HDR0" in data[:8]


def parse(data: bytes) -> Layout:
    blocks: list[Records] = [defaultdict(list)]
    for line in data.decode("utf-8-sig", errors="replace").splitlines():
        if line.startswith("PA11"):
            blocks.append(defaultdict(list))
        blocks[-1][line[:4]].append(line)
    head, *parameters = blocks
    counters = [line.split() for line in head["SUP1"]]
    layout = Layout(int(head["DAT1"][0].split()[2]), _counter(counters[0]) if counters else None)
    for records in parameters:
        name = "".join(line[5:].strip() for line in records["PA17"])
        name = name or records["PA11"][0][19:32].strip()
        if name in layout.parameters:
            name = f"{name} ({records['PA11'][0][5:11]})"
        try:
            layout.add(_parameter(name, records, counters[0][1] if counters else ""))
        except ValueError as error:
            layout.left_out[name] = str(error)
        except IndexError:
            layout.left_out[name] = "its entry in the layout is incomplete"
    return layout


def _counter(fields: list[str]) -> FrameCounter | None:
    _, _, frames, subframe, word, low, high, first = fields[:8]
    if int(frames) != 16:
        return None
    return FrameCounter(_part(subframe, word, low, high), int(first) % 16)


def _part(subframe: str, word: str, low: str, high: str) -> Part:
    return Part(0, int(subframe), int(word), int(low), int(high) - int(low) + 1)


def _parameter(name: str, records: Records, counter_id: str) -> Parameter:
    if unknown := [kind for kind in records.keys() - _UNDERSTOOD if kind.startswith("PA4")]:
        raise ValueError(f"its conversion ({min(unknown)}) is not supported")
    about, shape = records["PA12"][0], records["PA21"][0]
    kind = about[16:25].strip()
    parts, sign, special = map(int, shape[17:].split()[:3])
    if kind not in _KINDS:
        raise ValueError(f"its type {kind} is not supported")
    if sign > (kind == "BNR") or special:
        raise ValueError("the way that its sign or parts are recorded is not supported")
    if any(list(map(float, line.split()[3:5])) != [1, 0] for line in records["PA22"]):
        raise ValueError("its second conversion is not supported")
    samples = [sample for line in records["PA31"] for sample in _samples(line)]
    if len(samples) != int(shape[5:8]) or any(len(sample) != parts for sample in samples):
        raise ValueError("its positions do not match its rate and number of parts")
    frames = [line.split() for line in records["PA70"]]
    if any(fields[1] != counter_id or len(fields) != 3 for fields in frames):
        raise ValueError("its superframe is not the layout's first")
    if frames:
        samples = [
            tuple(replace(part, frame=int(fields[2]) or -1) for part in sample)
            for fields in frames
            for sample in samples
        ]
    return Parameter(
        name=name,
        samples=tuple(samples),
        kind=_KINDS[kind],
        signed=bool(sign),
        digits=packed_digits([int(bits) for bits in shape[9:17].strip()]),
        segments=tuple(map(_segment, records["PA41"])) or Parameter.segments,
        unit=about[27:45].strip(),
        description=records["PA11"][0][32:].strip(),
    )


def _samples(line: str) -> list[Sample]:
    """One line gives each part's subframes, word and bits, least significant part first."""
    fields = line[16:].split()
    by_part = []
    for at in range(0, len(fields), 5):
        subframes = "1,2,3,4" if fields[at] == "ALL" else fields[at]
        word, low, high = (fields[at + n] for n in (1, 2, 3))
        by_part.append([_part(each, word, low, high) for each in subframes.split(",")])
    return [stacked(parts) for parts in zip(*by_part, strict=True)]


def _segment(line: str) -> Segment:
    _, _, low, high, method, degree, *terms = line.split()
    if int(method) > 1 or not 0 <= int(degree) < len(terms):
        raise ValueError(f"its conversion (method {int(method)}) is not supported")
    return Segment(tuple(map(float, terms[: int(degree) + 1])), float(low), float(high))
